// The filter of the findings. Without a script it stays hidden, and every finding is shown.
const filter = document.querySelector(".filter");
if (filter) {
  const [words, rule, severity, shown] = ["words", "rule", "severity", "shown"].map((id) =>
    document.getElementById(id),
  );
  const findings = Array.from(document.querySelectorAll(".finding"), (element) => ({
    element,
    text: `${element.firstElementChild.textContent} ${element.dataset.scope}`.toLowerCase(),
  }));
  const update = () => {
    const wanted = words.value.toLowerCase().split(/\s+/);
    let count = 0;
    for (const { element, text } of findings) {
      const matches =
        ["", element.dataset.rule].includes(rule.value) &&
        ["", element.dataset.severity].includes(severity.value) &&
        wanted.every((word) => text.includes(word));
      element.hidden = !matches;
      count += matches;
    }
    shown.value = `${count.toLocaleString("en")} of ${findings.length.toLocaleString("en")} shown`;
  };
  filter.addEventListener("input", update);
  filter.hidden = false;
  update();
}
