--- `:Ambit inbox`: all that awaits a person, in this work tree and in those linked to it.
local M = {}

---@class ambit.InboxItem
---@field label string
---@field message string
---@field work_tree string
---@field is_here boolean
---@field place { [1]: string, [2]: integer }|userdata A file in its work tree and a line, or `vim.NIL`.
---@field commands lsp.Command[]

local OPEN = { title = "Open its file" }

---@param item ambit.InboxItem
---@return string
local function describe(item)
  local where = item.is_here and "" or ("In %s: "):format(vim.fs.basename(item.work_tree))
  return where .. item.label
end

---@param item ambit.InboxItem
---@param on_answer fun(command: lsp.Command)
local function pick_answer_to(item, on_answer)
  local answers = vim.list_extend(vim.list_slice(item.commands), type(item.place) == "table" and { OPEN } or {})
  local options = {
    prompt = item.message:gsub("%s*\n%s*", " "),
    format_item = function(answer)
      return answer.title
    end,
  }
  vim.ui.select(answers, options, function(answer)
    if answer == OPEN then
      vim.cmd.edit(vim.fn.fnameescape(vim.fs.joinpath(item.work_tree, item.place[1])))
      vim.fn.cursor(item.place[2], 1)
    elseif answer then
      on_answer(answer)
    end
  end)
end

---@param client vim.lsp.Client
---@param on_answer fun(command: lsp.Command) It is not called if the user backs out.
function M.pick_answer(client, on_answer)
  client:request("ambit/inbox", { root = client.root_dir }, function(_, inbox)
    if not inbox then
      return vim.notify("Ambit can't read the inbox. `ambit inbox` says why.", vim.log.levels.ERROR)
    elseif #inbox.items == 0 then
      return vim.notify("Nothing awaits you.")
    end
    vim.ui.select(inbox.items, { prompt = "Inbox", format_item = describe }, function(item)
      if item then
        pick_answer_to(item, on_answer)
      end
    end)
  end)
end

return M
