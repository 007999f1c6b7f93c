--- `:checkhealth ambit`
local M = {}

---@param program string
---@param advice string
local function check_program(program, advice)
  if vim.fn.executable(program) == 0 then
    return vim.health.error(("`%s` was not found"):format(program), advice)
  end
  vim.health.ok(vim.trim(vim.system({ program, "--version" }):wait().stdout))
end

function M.check()
  vim.health.start("Ambit")
  check_program(require("ambit").options.path, "Run `cargo install --locked --path .` in Ambit's source folder.")
  check_program("git", "Install git 2.36 or later.")
  local clients = vim.lsp.get_clients({ name = "ambit" })
  for _, client in ipairs(clients) do
    vim.health.ok(("The server is running in %s"):format(client.root_dir))
  end
  if #clients == 0 then
    vim.health.info("No server is running. One starts in each repository that has .ambit/, which `:Ambit init` makes.")
  end
end

return M
