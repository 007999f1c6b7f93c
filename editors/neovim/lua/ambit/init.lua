--- The plugin's public functions. It works with no call to `setup`.
local M = {}

---@class ambit.Options
---@field path? string The ambit program: a name on PATH, or a full path.
---@field lenses? boolean Whether to show code lenses.
---@field verify_on_save? boolean Whether each save runs the proofs of the task in focus.

---@type ambit.Options
M.options = { path = "ambit", lenses = true, verify_on_save = false }

---@param options? ambit.Options
function M.setup(options)
  M.options = vim.tbl_extend("force", M.options, options or {})
  for _, client in ipairs(vim.lsp.get_clients({ name = "ambit" })) do
    client:notify("workspace/didChangeConfiguration", { settings = { verifyOnSave = M.options.verify_on_save } })
  end
end

--- The focus and its proven count as plain text, or "" when there is none.
---@return string
function M.status()
  local task = require("ambit.client").focus(0)
  if not task then
    return ""
  elseif task.suspended then
    return task.title .. ": not being checked"
  end
  local strays = task.strays > 0 and (" · %d out of scope"):format(task.strays) or ""
  local obstacles = type(task.obstacles) == "string" and " · " .. task.obstacles or ""
  return ("%s: %d of %d proven%s%s"):format(task.title, task.proven, #task.criteria, strays, obstacles)
end

return M
