--- `:Ambit`. Its commands and their words come from `ambit.menus`, which is generated from the server's requests.
local M = {}

local prompts = require("ambit.prompts")

---@class ambit.Menu
---@field [integer] ambit.Field
---@field flag? string A field that is turned on by typing `--FLAG` first. Nothing is asked for then.
---@field sends? string The server's command, if it has another name.

---@type table<string, ambit.Menu>
local MENUS = vim.tbl_extend("error", require("ambit.menus"), {
  phase = { { name = "feature", input = "feature", need = "required" }, sends = "close" },
})

local START_TIMEOUT_MS = 5000

--- The fields that a command's words fill, in order. The last takes the rest of the line.
---@param menu ambit.Menu
---@return ambit.Field[]
local function typed_fields(menu)
  local fields = {}
  for _, field in ipairs(menu) do
    if field.input ~= "files" and field.input ~= "choice" then
      table.insert(fields, field)
    end
  end
  return fields
end

---@param menu ambit.Menu
---@param argument table<string, any>
---@return ambit.Field?
local function first_missing_field(menu, argument)
  if menu.flag and argument[menu.flag] then
    return nil
  end
  for _, field in ipairs(typed_fields(menu)) do
    -- What names its task, such as the diff of an attempt, is never about the file that is being edited.
    local is_answered = argument[field.name] ~= nil or field.input == "file" and argument.task ~= nil
    if not is_answered and field.need == "required" then
      return field
    end
  end
end

---@param client vim.lsp.Client
---@param name string
---@param argument table<string, any>
local function send(client, name, argument)
  local params = { command = "ambit." .. name, arguments = { argument } }
  client:request("workspace/executeCommand", params, function(err, result)
    if err then
      return vim.notify("Ambit: " .. err.message, vim.log.levels.ERROR)
    end
    -- Some commands write files, and after `init` there are buffers to attach.
    vim.cmd.checktime()
    if name == "init" then
      for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
        require("ambit.client").attach(buffer)
      end
    end
    vim.api.nvim_exec_autocmds("User", { pattern = "AmbitDone", modeline = false, data = result })
  end)
end

--- Asks for whatever the argument still lacks, and then sends the command.
---@param client vim.lsp.Client
---@param name string
---@param argument table<string, any>
local function execute(client, name, argument)
  local menu = MENUS[name]
  local field = first_missing_field(menu, argument)
  if not field then
    return send(client, menu.sends or name, argument)
  end
  prompts.ask(client, name, field, function(value)
    if value and value ~= "" then
      execute(client, name, vim.tbl_extend("force", argument, { [field.name] = value }))
    end
  end)
end

---@param menu ambit.Menu
---@param words string[]
---@return table<string, any>
local function argument_of(menu, words)
  local argument = {}
  if menu.flag and words[1] == "--" .. menu.flag then
    argument[menu.flag] = true
    words = vim.list_slice(words, 2)
  end
  local fields = typed_fields(menu)
  for position, field in ipairs(fields) do
    local value = words[position]
    if value and position == #fields then
      value = table.concat(words, " ", position)
    end
    if value and field.input == "file" then
      value = vim.fs.abspath(value == "%" and vim.api.nvim_buf_get_name(0) or value)
    end
    argument[field.name] = value
  end
  return argument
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

--- Gives a lens or a code action the same prompts as `:Ambit`.
---@return table<string, fun(command: lsp.Command, context: { client_id: integer })>
function M.lens_handlers()
  local handlers = {}
  for name in pairs(MENUS) do
    handlers["ambit." .. name] = function(command, context)
      execute(assert(vim.lsp.get_client_by_id(context.client_id)), name, command.arguments[1])
    end
  end
  return handlers
end

---@param words string[]
function M.run(words)
  local name = table.remove(words, 1)
  if name == "cancel" then
    return M.cancel()
  elseif name == "tasks" then
    return M.open_task()
  elseif name == "inbox" then
    return M.open_inbox()
  elseif not MENUS[name] then
    return vim.notify(("Ambit has no command `%s`. Press Tab to see them."):format(name), vim.log.levels.ERROR)
  end
  local client = ready_client()
  if not client then
    return
  end
  local argument = argument_of(MENUS[name], words)
  argument.root = client.root_dir
  argument.choose = true
  execute(client, name, argument)
end

--- Opens the task that the user picks.
function M.open_task()
  local client = ready_client()
  if not client then
    return
  end
  prompts.pick(client, "open", { name = "task", input = "task", need = "required" }, function(task)
    vim.cmd.edit(vim.fn.fnameescape(vim.fs.joinpath(client.root_dir, task.path)))
  end)
end

--- Lists all that awaits a person, and then the answers to the one that is picked.
function M.open_inbox()
  local client = ready_client()
  if not client then
    return
  end
  require("ambit.inbox").pick_answer(client, function(command)
    execute(client, (command.command:gsub("^ambit%.", "")), command.arguments[1])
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
  local field = typed_fields(MENUS[words[1]] or {})[#words - 1]
  local candidates = {}
  if #words == 1 then
    candidates = vim.fn.sort(vim.list_extend(vim.tbl_keys(MENUS), { "cancel", "inbox", "tasks" }))
  elseif field and field.input == "file" then
    return vim.fn.getcompletion(lead, "file")
  elseif field then
    local client = ready_client()
    for _, choice in ipairs(client and prompts.choices(client, field) or {}) do
      table.insert(candidates, choice.id)
    end
  end
  return vim.tbl_filter(function(candidate)
    return vim.startswith(candidate, lead)
  end, candidates)
end

return M
