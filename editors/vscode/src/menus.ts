// Generated from the code by `AMBIT_UPDATE=1 cargo test reference`.

import type { Field } from "./protocol";

export const FIELDS: Record<string, Field[]> = {
  "ambit.new": [
    { input: "text", name: "title", need: "required", question: "What does the task achieve?" },
    { input: "files", name: "files", need: "required", question: "The files that the task may change" },
  ],
  "ambit.verify": [
    { input: "criterion", name: "criterion", need: "optional" },
  ],
  "ambit.close": [
    { input: "text", name: "note", need: "optional" },
  ],
  "ambit.start": [
    { input: "open-task", name: "task", need: "required", question: "The task to start" },
  ],
  "ambit.log": [
    { input: "task", name: "task", need: "optional" },
  ],
  "ambit.pause": [
    { advice: "This may be left empty.", input: "text", name: "note", need: "invited", question: "Where does the work stand?" },
  ],
  "ambit.reopen": [
    { input: "finished-task", name: "task", need: "required", question: "The task to reopen" },
  ],
  "ambit.drop": [
    { input: "open-task", name: "task", need: "required", question: "The task to drop" },
    { input: "text", name: "note", need: "deferred", question: "Why is it dropped?" },
  ],
  "ambit.approve": [
    { input: "open-task", name: "task", need: "optional" },
  ],
  "ambit.reject": [
    { input: "text", name: "note", need: "deferred", question: "Why is it rejected?" },
  ],
  "ambit.allow": [
    { input: "file", name: "path", need: "required" },
  ],
  "ambit.revert": [
    { input: "file", name: "path", need: "required" },
  ],
  "ambit.disown": [
    { input: "file", name: "path", need: "required" },
  ],
  "ambit.attest": [
    { input: "manual-criterion", name: "criterion", need: "required", question: "The criterion that you checked" },
    { input: "text", name: "note", need: "deferred", question: "What did you see?" },
  ],
  "ambit.accept": [
    { input: "text", name: "problem", need: "deferred", question: "Which test or criterion?" },
    { input: "text", name: "note", need: "deferred", question: "Why is that acceptable?" },
  ],
  "ambit.diff": [
    { input: "file", name: "path", need: "required" },
  ],
  "ambit.feature": [
    { input: "text", name: "title", need: "required", question: "What does the feature achieve?" },
    { choices: [{ id: "medium", text: "Medium: a threat model, a spec and an audit" }, { id: "small", text: "Small: tasks only" }, { id: "large", text: "Large: a design and a test strategy too" }], input: "choice", name: "tier", need: "required", question: "Its tier" },
  ],
  "ambit.reconcile": [
    { input: "text", name: "note", need: "deferred", question: "Why do the proofs still suffice?" },
  ],
  "ambit.trace": [
    { input: "task", name: "task", need: "optional" },
  ],
  "ambit.report": [
    { input: "feature", name: "feature", need: "optional" },
  ],
  "ambit.publish": [
    { input: "task", name: "task", need: "optional" },
  ],
};
