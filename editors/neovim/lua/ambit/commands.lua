--- `:Ambit`, and the prompts for whatever a command's argument still lacks.
local M = {}

--- For each command, the fields that its words fill in order. The last takes the rest of the line.
---@type table<string, string[]>
local WORDS = {
  accept = { "problem", "note" },
  allow = { "path" },
  approve = { "task" },
  attest = { "criterion", "note" },
  close = { "note" },
  diff = { "path" },
  disown = { "path" },
  drop = { "task", "note" },
  feature = { "title" },
  init = {},
  learn = {},
  log = { "task" },
  new = { "title" },
  pause = { "note" },
  phase = { "feature" },
  publish = { "task" },
  reconcile = { "note" },
  reject = { "note" },
  reopen = { "task" },
  report = { "feature" },
  restore = {},
  revert = { "path" },
  review = { "note" },
  start = { "task" },
  trace = { "task" },
  verify = { "criterion" },
}

--- The commands that can't do without their words.
---@type table<string, boolean>
local ASKS = {}
for name in ("accept allow attest diff disown drop feature new phase reconcile reject reopen revert start"):gmatch("%S+") do
  ASKS[name] = true
end

---@type table<string, string>
local PROMPTS = {
  title = "What does the task achieve? ",
  problem = "Which test or criterion? ",
  accept = "Why is that acceptable? ",
  attest = "What did you see? ",
  drop = "Why is it dropped? ",
  feature = "What does the feature achieve? ",
  reconcile = "Why do the proofs still suffice? ",
  review = "Why is the finding rejected? ",
  reject = "Why is it rejected? ",
}

local START_TIMEOUT_MS = 5000

--- The ids that can fill a field, each with its text.
---@param client vim.lsp.Client
---@param name string
---@param field string
---@return { id: string, text: string, path: string? }[]
local function choices(client, name, field)
  local found = {}
  if field == "criterion" then
    for _, criterion in ipairs((require("ambit.client").focus(0) or {}).criteria or {}) do
      found[#found + 1] = (criterion.manual or name ~= "attest") and criterion or nil
    end
    return found
  end
  local answer = client:request_sync("ambit/tasks", { root = client.root_dir }, START_TIMEOUT_MS)
  local overview = answer and answer.result or {}
  if field == "feature" then
    for _, feature in ipairs(overview.features or {}) do
      found[#found + 1] = { id = feature.id, text = ("%s (%s)"):format(feature.title, feature.phase) }
    end
  elseif field == "task" then
    for _, task in ipairs(overview.tasks or {}) do
      local is_finished = task.state == "done" or task.state == "dropped"
      if vim.list_contains({ "log", "open", "publish", "trace" }, name) or is_finished == (name == "reopen") then
        found[#found + 1] = { id = task.id, path = task.path, text = ("%s (%s)"):format(task.title, task.state) }
      end
    end
  end
  return found
end

---@param client vim.lsp.Client
---@param name string
---@param field string
---@param answer fun(value: string?, choice: { path: string? }?)
local function ask(client, name, field, answer)
  if field == "path" then
    return answer(vim.api.nvim_buf_get_name(0))
  elseif field == "note" or field == "title" or field == "problem" then
    return vim.ui.input({ prompt = field ~= "problem" and PROMPTS[name] or PROMPTS[field] }, answer)
  end
  local items = choices(client, name, field)
  if #items == 0 then
    return vim.notify(("Ambit has no %s to %s."):format(field, name))
  end
  local format_item = function(item)
    return item.id .. ": " .. item.text
  end
  vim.ui.select(items, { prompt = ("The %s to %s"):format(field, name), format_item = format_item }, function(item)
    answer(item and item.id, item)
  end)
end

---@param client vim.lsp.Client
---@param name string
---@param argument table<string, any>
local function execute(client, name, argument)
  local asks = (ASKS[name] or argument.ruling == "rejected") and not argument.undo and not argument.reopen
  for _, field in ipairs(asks and WORDS[name] or {}) do
    if argument[field] == nil then
      return ask(client, name, field, function(value)
        if value and value ~= "" then
          execute(client, name, vim.tbl_extend("force", argument, { [field] = value }))
        end
      end)
    end
  end
  local command = "ambit." .. (name == "phase" and "close" or name)
  client:request("workspace/executeCommand", { command = command, arguments = { argument } }, function(err, result)
    if err then
      return vim.notify("Ambit: " .. err.message, vim.log.levels.ERROR)
    end
    -- Some commands write files, and after `init` there are buffers to attach.
    vim.cmd.checktime()
    for _, buffer in ipairs(name == "init" and vim.api.nvim_list_bufs() or {}) do
      require("ambit.client").attach(buffer)
    end
    vim.api.nvim_exec_autocmds("User", { pattern = "AmbitDone", modeline = false, data = result })
  end)
end

--- So that a lens or a code action gets the same prompts as `:Ambit`.
---@return table<string, fun(command: lsp.Command, context: { client_id: integer })>
function M.lens_handlers()
  local handlers = {}
  for name in pairs(WORDS) do
    handlers["ambit." .. name] = function(command, context)
      execute(assert(vim.lsp.get_client_by_id(context.client_id)), name, command.arguments[1])
    end
  end
  return handlers
end

---@return vim.lsp.Client?
local function ready_client()
  local client = require("ambit.client").attach(vim.api.nvim_get_current_buf(), ".git")
  local is_ready = function()
    return client ~= nil and client.initialized == true
  end
  if client and vim.wait(START_TIMEOUT_MS, is_ready, 10) then
    return client
  end
  vim.notify("Ambit needs a git repository, and its program on PATH.", vim.log.levels.ERROR)
end

---@param words string[]
function M.run(words)
  local name = table.remove(words, 1)
  if name == "cancel" then
    return M.cancel()
  elseif name == "tasks" then
    return M.open_task()
  elseif not WORDS[name] then
    return vim.notify(("Ambit has no command `%s`. Press Tab to see them."):format(name), vim.log.levels.ERROR)
  end
  local client = ready_client()
  if not client then
    return
  end
  local argument = { root = client.root_dir }
  for position, field in ipairs(WORDS[name]) do
    local is_last = position == #WORDS[name]
    argument[field] = words[position] and table.concat(words, " ", position, is_last and #words or position)
  end
  if name == "revert" and words[1] == "--undo" then
    argument.undo, argument.path = true, words[2] and table.concat(words, " ", 2)
  end
  if name == "reconcile" and argument.note == "--reopen" then
    argument.reopen, argument.note = true, nil
  elseif argument.path then
    argument.path = vim.fs.abspath(argument.path == "%" and vim.api.nvim_buf_get_name(0) or argument.path)
  end
  execute(client, name, argument)
end

--- Opens the task that the user picks.
function M.open_task()
  local client = ready_client()
  if not client then
    return
  end
  ask(client, "open", "task", function(_, task)
    if task then
      vim.cmd.edit(vim.fn.fnameescape(vim.fs.joinpath(client.root_dir, task.path)))
    end
  end)
end

--- Ends the runs that this editor started.
function M.cancel()
  for _, client in ipairs(vim.lsp.get_clients({ name = "ambit" })) do
    for token in pairs(client.progress.pending) do
      client:notify("window/workDoneProgress/cancel", { token = token })
    end
  end
end

---@param lead string
---@param line string
---@return string[]
function M.complete(lead, line)
  local words = vim.split(line:gsub("^.-Ambit%s+", ""), "%s+")
  local field = (WORDS[words[1]] or {})[#words - 1]
  local candidates = {}
  if #words == 1 then
    candidates = vim.fn.sort(vim.list_extend(vim.tbl_keys(WORDS), { "cancel", "tasks" }))
  elseif field == "path" then
    return vim.fn.getcompletion(lead, "file")
  elseif field then
    local client = ready_client()
    for _, choice in ipairs(client and choices(client, words[1], field) or {}) do
      candidates[#candidates + 1] = choice.id
    end
  end
  return vim.tbl_filter(function(candidate)
    return vim.startswith(candidate, lead)
  end, candidates)
end

return M
