--- Starts one server for each repository, and attaches it to every file there.
local M = {}

---@class ambit.Focus
---@field id string
---@field title string
---@field uri string
---@field proven integer
---@field criteria { id: string, text: string, manual: boolean }[]
---@field strays integer
---@field obstacles string|userdata What else keeps it from closing, or `vim.NIL`.
---@field suspended boolean

--- The task in focus in each repository, by its root.
---@type table<string, ambit.Focus?>
local focuses = {}

---@param buffer integer
---@return string? name The buffer's file, if it is an ordinary one.
local function file_of(buffer)
  local name = vim.api.nvim_buf_get_name(buffer)
  if vim.bo[buffer].buftype ~= "" or name == "" or name:find("^%a+://") then
    return nil
  end
  return name
end

---@param buffer integer
---@param marker string
---@return string?
local function root_of(buffer, marker)
  return vim.fs.root(file_of(buffer) or vim.fn.getcwd(), marker)
end

---@type table<string, lsp.Handler>
local handlers = {
  ["ambit/status"] = function(_, status, context)
    local client = vim.lsp.get_client_by_id(context.client_id)
    if client then
      focuses[client.root_dir] = status.task ~= vim.NIL and status.task or nil
      vim.api.nvim_exec_autocmds("User", { pattern = "AmbitStatus", modeline = false })
      vim.cmd.redrawstatus({ bang = true })
    end
  end,
  -- Neovim 0.12 draws a row's lenses again only after an edit, and evidence changes without one.
  ["workspace/codeLens/refresh"] = function(_, _, context)
    local client = vim.lsp.get_client_by_id(context.client_id)
    for buffer in pairs(client and client.attached_buffers or {}) do
      if vim.lsp.codelens.is_enabled({ bufnr = buffer }) then
        vim.lsp.codelens.enable(false, { bufnr = buffer })
        vim.lsp.codelens.enable(true, { bufnr = buffer })
      end
    end
    return vim.NIL
  end,
  ["ambit/ask"] = require("ambit.prompts").ask_for_text,
  ["ambit/pick"] = require("ambit.prompts").pick_row,
  ["ambit/save"] = function(_, documents)
    for _, uri in ipairs(documents.uris) do
      if not pcall(vim.api.nvim_buf_call, vim.uri_to_bufnr(uri), vim.cmd.update) then
        return false
      end
    end
    return true
  end,
}

---@param root string
---@return vim.lsp.ClientConfig
local function config(root)
  local options = require("ambit").options
  return {
    name = "ambit",
    cmd = { options.path, "lsp" },
    root_dir = root,
    init_options = { verifyOnSave = options.verify_on_save },
    capabilities = { experimental = { ambit = { status = true, save = true, prompts = true } } },
    -- The server answers a keystroke sooner than any delay would save.
    flags = { debounce_text_changes = 0 },
    handlers = handlers,
    commands = require("ambit.commands").lens_handlers(),
    on_attach = function(_, buffer)
      if options.lenses then
        vim.lsp.codelens.enable(true, { bufnr = buffer })
      end
    end,
    on_exit = function()
      focuses[root] = nil
    end,
  }
end

--- The server of the buffer's repository, started if need be.
---@param buffer integer
---@param marker? string What marks the root; by default `.ambit`, so that other repositories cost nothing.
---@return vim.lsp.Client?
function M.attach(buffer, marker)
  local root = root_of(buffer, ".ambit") or marker and root_of(buffer, marker)
  local program = require("ambit").options.path
  if not root then
    return nil
  elseif vim.fn.executable(program) == 0 then
    local hint = "Install it with `cargo install --locked --path .` in Ambit's source folder."
    vim.notify_once(("Ambit's program `%s` was not found. %s"):format(program, hint), vim.log.levels.WARN)
    return nil
  end
  local id = vim.lsp.start(config(root), { bufnr = buffer, attach = file_of(buffer) ~= nil })
  return id and vim.lsp.get_client_by_id(id)
end

---@param buffer integer
---@return ambit.Focus?
function M.focus(buffer)
  return next(focuses) and focuses[root_of(buffer, ".ambit")]
end

return M
