-- For Neovim 0.11 or newer: copy this to ~/.config/nvim/lsp/, and call vim.lsp.enable("dynlint").
return {
  cmd = { "dynlint", "server" },
  filetypes = { "python" },
  root_markers = { "dynlint.toml", ".dynlint.toml", "pyproject.toml", ".git" },
}
