-- Works in a project as a user would, and prints what Neovim showed at each step, as JSON.
vim.lsp.config("dynlint", dofile(arg[1]))
vim.lsp.enable("dynlint")
vim.cmd("filetype on")

local seen = {}

local function shown(buffer)
  local places = vim.tbl_map(function(each)
    return string.format("%d:%d %s", each.lnum + 1, each.col, each.code)
  end, vim.diagnostic.get(buffer))
  table.sort(places)
  return table.concat(places, ", ")
end

local function after(step, buffer, act)
  local before = shown(buffer)
  act()
  assert(vim.wait(60000, function() return shown(buffer) ~= before end, 10), step)
  seen[step] = shown(buffer)
end

local function ask(method, params)
  local _, answer = next(assert(vim.lsp.buf_request_sync(0, method, params, 60000)))
  return answer.result
end

local function choose(title)
  local function is_it(action) return vim.startswith(action.title, title) end
  vim.lsp.buf.code_action({ filter = is_it, apply = true })
end

local ops, model = vim.fn.bufadd("ops.py"), vim.fn.bufadd("model.py")
after("open", ops, function() vim.cmd.edit("ops.py") end)
after("type", ops, function() vim.cmd("normal! ggO") end)
vim.api.nvim_win_set_cursor(0, { 4, 7 })
seen.hover = ask("textDocument/hover", vim.lsp.util.make_position_params(0, "utf-8")).contents.value
vim.api.nvim_win_set_cursor(0, { 3, 0 })
after("suppress", ops, function() choose("Suppress") end)
vim.api.nvim_win_set_cursor(0, { 6, 0 })
after("fix", ops, function() choose("Safe fix") end)
seen.text = table.concat(vim.api.nvim_buf_get_lines(ops, 0, -1, true), "\n")
vim.cmd.edit("model.py")
local document = { textDocument = vim.lsp.util.make_text_document_params() }
seen.lens = ask("textDocument/codeLens", document)[1].command.title
after("caller", ops, function() vim.api.nvim_buf_set_lines(model, -2, -1, true, { "        pass" }) end)
for _, client in ipairs(vim.lsp.get_clients()) do
  client:stop()
  assert(vim.wait(60000, function() return #vim.lsp.get_clients() == 0 end, 10))
end
io.stdout:write(vim.json.encode(seen))
