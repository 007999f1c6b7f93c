if vim.g.loaded_ambit then
  return
end
vim.g.loaded_ambit = true

if vim.fn.has("nvim-0.12") == 0 then
  vim.notify("Ambit needs Neovim 0.12 or later.", vim.log.levels.WARN)
  return
end

vim.api.nvim_create_user_command("Ambit", function(options)
  require("ambit.commands").run(options.fargs)
end, {
  nargs = "+",
  desc = "Run an Ambit command",
  complete = function(lead, line)
    return require("ambit.commands").complete(lead, line)
  end,
})

vim.api.nvim_create_autocmd({ "BufReadPost", "BufNewFile", "BufFilePost", "VimEnter", "DirChanged" }, {
  group = vim.api.nvim_create_augroup("ambit", {}),
  desc = "Attach Ambit in a repository that uses it",
  callback = function(event)
    require("ambit.client").attach(event.buf)
  end,
})
