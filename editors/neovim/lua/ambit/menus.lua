-- Generated from the code by `AMBIT_UPDATE=1 cargo test reference`.
-- luacheck: no max line length

---@type table<string, ambit.Menu>
return {
  init = {
  },
  new = {
    { input = "text", name = "title", need = "required", question = "What does the task achieve?" },
    { input = "files", name = "files", need = "required", question = "The files that the task may change" },
  },
  verify = {
    { input = "criterion", name = "criterion", need = "optional" },
  },
  close = {
    { input = "text", name = "note", need = "optional" },
  },
  start = {
    { input = "open-task", name = "task", need = "required", question = "The task to start" },
  },
  probe = {
  },
  log = {
    { input = "task", name = "task", need = "optional" },
  },
  pause = {
    { advice = "This may be left empty.", input = "text", name = "note", need = "invited", question = "Where does the work stand?" },
  },
  reopen = {
    { input = "finished-task", name = "task", need = "required", question = "The task to reopen" },
  },
  drop = {
    { input = "open-task", name = "task", need = "required", question = "The task to drop" },
    { input = "text", name = "note", need = "deferred", question = "Why is it dropped?" },
  },
  restore = {
  },
  approve = {
    { input = "open-task", name = "task", need = "optional" },
  },
  reject = {
    { input = "text", name = "note", need = "deferred", question = "Why is it rejected?" },
  },
  allow = {
    { input = "file", name = "path", need = "required" },
  },
  revert = {
    { input = "file", name = "path", need = "required" },
    flag = "undo",
  },
  disown = {
    { input = "file", name = "path", need = "required" },
  },
  attest = {
    { input = "manual-criterion", name = "criterion", need = "required", question = "The criterion that you checked" },
    { input = "text", name = "note", need = "deferred", question = "What did you see?" },
  },
  accept = {
    { input = "text", name = "problem", need = "deferred", question = "Which test or criterion?" },
    { input = "text", name = "note", need = "deferred", question = "Why is that acceptable?" },
  },
  diff = {
    { input = "file", name = "path", need = "required" },
  },
  feature = {
    { input = "text", name = "title", need = "required", question = "What does the feature achieve?" },
    { choices = { { id = "medium", text = "Medium: a threat model, a spec and an audit" }, { id = "small", text = "Small: tasks only" }, { id = "large", text = "Large: a design and a test strategy too" } }, input = "choice", name = "tier", need = "required", question = "Its tier" },
  },
  reconcile = {
    { input = "text", name = "note", need = "deferred", question = "Why do the proofs still suffice?" },
    flag = "reopen",
  },
  trace = {
    { input = "task", name = "task", need = "optional" },
  },
  report = {
    { input = "feature", name = "feature", need = "optional" },
  },
  publish = {
    { input = "task", name = "task", need = "optional" },
  },
  review = {
  },
  learn = {
  },
}
