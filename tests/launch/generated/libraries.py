"""The generator of each library's cases."""

from tests.launch.generated import configs, options, signatures

LIBRARIES = {
    "argparse": options.argparse_case,
    "click": options.click_case,
    "absl": options.absl_case,
    "typer": signatures.typer_case,
    "fire": signatures.fire_case,
    "tyro": signatures.tyro_case,
    "draccus": signatures.draccus_case,
    "jsonargparse": signatures.jsonargparse_case,
    "hf": signatures.hf_case,
    "pydantic": signatures.pydantic_case,
    "hydra": configs.hydra_case,
    "overrides": configs.overrides_case,
    "interpolation": configs.interpolation_case,
    "merge": configs.merge_case,
    "structured": configs.structured_case,
}
