-- Drives the plugin in headless Neovim, from a stray edit to a receipt. tests/neovim/run starts it.
local TASK = ".ambit/tasks/limit.md"
local STRAY = "app [id]/naïve page.py"

local function wait(what, holds)
  assert(vim.wait(60000, holds, 10), "gave up waiting for " .. what)
end

local function codes(buffer)
  return vim.iter(vim.diagnostic.get(buffer)):map(function(diagnostic)
    return diagnostic.source == "ambit" and diagnostic.code or nil
  end):totable()
end

local function expect(buffer, expected)
  wait(vim.inspect(expected), function()
    return vim.deep_equal(codes(buffer), expected)
  end)
end

local function edit(path)
  vim.cmd.edit(vim.fn.fnameescape(path))
  local buffer = vim.api.nvim_get_current_buf()
  wait("the server to attach", function()
    return #vim.lsp.get_clients({ name = "ambit", bufnr = buffer }) == 1
  end)
  return buffer
end

local answers = {}
vim.api.nvim_create_autocmd("User", {
  pattern = "AmbitDone",
  callback = function(event)
    answers[#answers + 1] = event.data
  end,
})

--- Does something that runs a command, and returns the command's answer.
local function answer_to(act)
  local before = #answers
  act()
  wait("an answer", function()
    return #answers > before
  end)
  return answers[#answers]
end

local function ambit(words)
  return answer_to(function()
    vim.cmd("Ambit " .. words)
  end)
end

-- Every picker takes the first item that has the wanted words.
local wanted, asked = "", {}
vim.ui.select = function(items, options, choose)
  asked[#asked + 1] = options.prompt
  for index, item in ipairs(items) do
    if (options.format_item or tostring)(item):find(wanted, 1, true) then
      return choose(item, index)
    end
  end
  error("nothing to pick for " .. wanted .. " in " .. vim.inspect(items))
end
vim.ui.input = function(_, give)
  give("It reads well")
end

local function click(words)
  local found
  wait("the lens " .. words, function()
    found = vim.iter(vim.lsp.codelens.get({ bufnr = 0 })):find(function(item)
      return item.lens.command.title:find(words, 1, true)
    end)
    return found ~= nil
  end)
  wanted = words
  vim.api.nvim_win_set_cursor(0, { found.lens.range.start.line + 1, 0 })
  return answer_to(vim.lsp.codelens.run)
end

local function story()
  wanted = "Reject requests"
  vim.cmd("Ambit tasks")
  assert(vim.endswith(vim.api.nvim_buf_get_name(0), TASK))
  local task = edit(TASK)
  assert(require("ambit").status() == "")
  assert(vim.deep_equal(vim.fn.getcompletion("Ambit st", "cmdline"), { "start" }))
  assert(vim.deep_equal(vim.fn.getcompletion("Ambit start l", "cmdline"), { "limit" }))
  assert(click("Start").ok)
  expect(task, { "unproven", "unproven", "unproven", "unproven" })

  -- A keystroke after characters that are wide in every encoding.
  local billing = edit("src/billing.py")
  vim.cmd("normal! gg$i!")
  expect(billing, { "out-of-scope" })
  assert(vim.diagnostic.get(billing)[1].end_col == #'CURRENCY = "€ 😀!"')
  wait("the status line", function()
    return require("ambit").status() == "Reject requests over the limit: 0 of 4 proven · 1 out of scope"
  end)
  wait("the language's own server", function()
    return #vim.lsp.get_clients({ bufnr = billing }) == 2
  end)
  vim.cmd.undo()
  expect(billing, {})

  -- A file that another process writes, and that is not open.
  vim.system({ "sh", "-c", 'mkdir "${1%/*}" && echo "x = 1" > "$1"', "sh", STRAY }):wait()
  wait("the stray", function()
    return vim.fn.bufexists(STRAY) == 1 and codes(vim.fn.bufadd(STRAY))[1] == "out-of-scope"
  end)
  local refusal = ambit("close")
  assert(not refusal.ok and refusal.problems[1].path == STRAY and refusal.problems[2].message:find("assert 200 == 429"))
  local stray = edit(STRAY)
  wanted = "Allow"
  assert(answer_to(vim.lsp.buf.code_action).ok)
  expect(stray, {})

  -- The fix is not saved, so the run offers to save it.
  vim.fn.writefile({ "429" }, "docs/api.md")
  edit("src/limit.py")
  vim.cmd("%substitute/return 200/return 429 if nth > 5 else 200/")
  wanted = "Save and continue"
  assert(ambit("verify AC1").ok)
  assert(asked[#asked]:find("unsaved edits in src/limit.py", 1, true) and not vim.bo.modified)
  edit("tests/test_limit.py")
  assert(click("Proves AC2").ok)

  edit(TASK)
  vim.cmd("%substitute/Reject requests/Refuse requests/ | write")
  assert(click("Attest").ok)
  assert(click("Close").ok)
  wait("the lenses as they are drawn", function()
    vim.cmd.redraw()
    return vim.inspect(vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true })):find("Done: 4 of 4") ~= nil
  end)
  expect(task, {})
  local receipt = vim.json.decode(table.concat(vim.fn.readfile(vim.fn.glob(".ambit/ledger/limit.receipt.*")), "\n"))
  assert(receipt.by.via == "editor" and #receipt.changes == 3)

  -- A linter's finding follows its line, and its rejection becomes a rule.
  local gate = "  lint: {run: ruff check --no-cache -e --select T20 --output-format json, findings: ruff}"
  vim.fn.writefile({ "approvals: anyone", "gates:", gate }, ".ambit/config.yml")
  wanted = "Approve"
  assert(ambit("approve config").ok and asked[#asked]:find("+ approvals: anyone", 1, true))
  assert(vim.system({ "ambit", "new", "Say", "--file", "say.py", "--run", "true", "--start" }):wait().code == 0)
  vim.fn.writefile({ "print(1)" }, "say.py")
  local say = edit("say.py")
  assert(not ambit("close").ok)
  vim.fn.append(0, "x = 1")
  wait("the finding to move", function()
    return vim.iter(vim.diagnostic.get(say, { lnum = 1 })):any(function(diagnostic)
      return diagnostic.code == "finding"
    end)
  end)
  vim.api.nvim_win_set_cursor(0, { 2, 0 })
  wanted = "make that a rule"
  assert(answer_to(vim.lsp.buf.code_action).message:find("is in force"))
  expect(say, {})
  vim.cmd.write()

  -- A request is answered from the inbox.
  assert(vim.system({ "ambit", "request", "more.py", "--note", "Allow it" }):wait().code == 0)
  wanted = "Allow"
  assert(ambit("inbox").message == "Task say may now change more.py.")

  vim.cmd.checkhealth("ambit")
  wait("the health report", function()
    return vim.fn.search("The server is running") > 0 and vim.fn.search("ERROR") == 0
  end)
  vim.cmd.help(":Ambit")
  assert(vim.endswith(vim.api.nvim_buf_get_name(0), "ambit.txt"))
end

local ok, fault = xpcall(story, debug.traceback)
io.stdout:write(ok and "\nTHE STORY ENDED\n" or "\n" .. fault .. "\n")
vim.cmd(ok and "quitall!" or "cquit 1")
