--- Asks the user for a field of a command's argument.
local M = {}

---@class ambit.Field
---@field name string
---@field input string Where its value comes from, such as "text", "file" or "open-task".
---@field need "optional"|"invited"|"deferred"|"required"
---@field question? string

---@class ambit.Choice
---@field id string
---@field text string
---@field path? string

local TIMEOUT_MS = 5000

---@param client vim.lsp.Client
---@return { tasks: table[]?, features: table[]? }
local function overview(client)
  local answer = client:request_sync("ambit/tasks", { root = client.root_dir, tasks = "all" }, TIMEOUT_MS)
  return answer and answer.result or {}
end

---@param task { state: string }
---@return boolean
local function is_finished(task)
  return task.state == "done" or task.state == "dropped"
end

---@param client vim.lsp.Client
---@param fits? fun(task: table): boolean
---@return ambit.Choice[]
local function tasks(client, fits)
  local found = {}
  for _, task in ipairs(overview(client).tasks or {}) do
    if not fits or fits(task) then
      table.insert(found, { id = task.id, path = task.path, text = ("%s (%s)"):format(task.title, task.state) })
    end
  end
  return found
end

---@return ambit.Choice[]
local function criteria()
  local focus = require("ambit.client").focus(0)
  return focus and focus.criteria or {}
end

--- What there is to pick from, for each kind of input that is picked.
---@type table<string, fun(client: vim.lsp.Client): ambit.Choice[]>
local CHOICES = {
  task = tasks,
  ["open-task"] = function(client)
    return tasks(client, function(task)
      return not is_finished(task)
    end)
  end,
  ["finished-task"] = function(client)
    return tasks(client, is_finished)
  end,
  criterion = criteria,
  ["manual-criterion"] = function()
    return vim.tbl_filter(function(criterion)
      return criterion.manual
    end, criteria())
  end,
  feature = function(client)
    return vim.tbl_map(function(feature)
      return { id = feature.id, text = ("%s (%s)"):format(feature.title, feature.phase) }
    end, overview(client).features or {})
  end,
}

---@param client vim.lsp.Client
---@param field ambit.Field
---@return ambit.Choice[]
function M.choices(client, field)
  local find = CHOICES[field.input]
  return find and find(client) or {}
end

--- Has the user pick a value. `on_choice` is not called if they back out.
---@param client vim.lsp.Client
---@param verb string What will be done with the choice, such as "start".
---@param field ambit.Field
---@param on_choice fun(choice: ambit.Choice)
function M.pick(client, verb, field, on_choice)
  local choices = M.choices(client, field)
  if #choices == 0 then
    return vim.notify(("Ambit has no %s to %s."):format(field.name, verb))
  end
  local options = {
    prompt = ("The %s to %s"):format(field.name, verb),
    format_item = function(choice)
      return choice.id .. ": " .. choice.text
    end,
  }
  vim.ui.select(choices, options, function(choice)
    if choice then
      on_choice(choice)
    end
  end)
end

---@param client vim.lsp.Client
---@param verb string
---@param field ambit.Field
---@param on_answer fun(value: string?)
function M.ask(client, verb, field, on_answer)
  if field.input == "file" then
    on_answer(vim.api.nvim_buf_get_name(0))
  elseif field.input == "text" then
    vim.ui.input({ prompt = field.question .. " " }, on_answer)
  else
    M.pick(client, verb, field, function(choice)
      on_answer(choice.id)
    end)
  end
end

--- Answers a request of the server's with what a prompt gives, whether that calls back at once or later.
---@param prompt fun(on_answer: fun(answer: any))
---@return any
local function answer_of(prompt)
  local request = coroutine.running()
  local is_answered, answer = false, nil
  prompt(function(given)
    is_answered, answer = true, given
    if coroutine.status(request) == "suspended" then
      coroutine.resume(request)
    end
  end)
  if not is_answered then
    coroutine.yield()
  end
  return answer == nil and vim.NIL or answer
end

---@type lsp.Handler
function M.ask_for_text(_, asked)
  return answer_of(function(on_answer)
    vim.ui.input({ prompt = asked.question .. " " }, on_answer)
  end)
end

---@type lsp.Handler
function M.pick_row(_, asked)
  local options = {
    prompt = asked.question,
    format_item = function(row)
      return vim.trim(row.label .. "  " .. row.detail)
    end,
  }
  return answer_of(function(on_answer)
    vim.ui.select(asked.rows, options, function(_, index)
      on_answer(index and index - 1)
    end)
  end)
end

return M
