;;; story.el --- From a stray edit to a receipt, through Eglot  -*- lexical-binding: t -*-

(require 'ambit-eglot)
(require 'cl-lib)
(require 'python)

(ambit-eglot-serve '(python-mode) "ruff" "server")
(setq make-backup-files nil
      eglot-sync-connect 30
      ;; Without this, a picker in batch mode looks for a mouse.
      last-nonmenu-event 13)

(defvar story-root default-directory)
(defvar story-wanted nil "Each picker takes the first choice that has these words.")

(advice-add 'completing-read :override
            (lambda (_prompt choices &rest _)
              (or (cl-find-if (lambda (choice) (string-search story-wanted choice)) (all-completions "" choices))
                  (error "No %s in %S" story-wanted (all-completions "" choices)))))

(defun story-wait (what holds)
  (with-timeout (60 (error "Gave up waiting for %s" what))
    (while (not (funcall holds))
      (accept-process-output nil 0.05))))

(defun story-open (path)
  (find-file (expand-file-name path story-root))
  (unless (eglot-current-server)
    (apply #'eglot (eglot--guess-contact)))
  (flymake-start))

(defun story-says (words)
  (flymake-start)
  (cl-find-if (lambda (it) (string-search words (flymake-diagnostic-text it))) (flymake-diagnostics)))

(defun story-act (line words)
  "Run the code action that has WORDS, on the first line that has LINE."
  (goto-char (point-min))
  (search-forward line)
  (setq story-wanted words)
  (eglot-code-actions (point) (point) nil t))

(defun story-task ()
  (story-open ".ambit/tasks/limit.md"))

(story-task)
(story-act "# Reject" "Start")
(story-wait "the criteria" (lambda () (story-says "AC1 is not proven")))

(story-open "app [id]/a page.py")
(story-wait "ruff's own diagnostic" (lambda () (story-says "imported but unused")))
(search-forward "😀")
(insert "!")
(eglot--signal-textDocument/didChange)
(story-wait "the stray" (lambda () (story-says "outside the files of task limit")))
(cl-assert (= (flymake-diagnostic-end (story-says "outside the files")) (line-end-position)))
(save-buffer)
(story-act "größe" "Allow")
(story-wait "the stray to go" (lambda () (not (story-says "outside the files"))))

(story-open "src/limit.py")
(search-forward "return 200")
(insert " if nth <= 5 else 429")
(save-buffer)
(write-region "429\n" nil (expand-file-name "docs/api.md" story-root))

(setq revert-without-query '("."))
(story-task)
(story-act "AC4" "Attest")
(story-open (car (file-expand-wildcards (expand-file-name ".git/ambit/notes/*.md" story-root))))
(goto-char (point-max))
(insert "It reads well")
(save-buffer)
(story-task)
(story-act "AC4" "Attest")
(setq story-wanted "close")
(call-interactively #'ambit-eglot-command)
(story-wait "the receipt" (lambda () (directory-files (expand-file-name ".ambit/ledger" story-root) nil "receipt.*json\\'")))
(eglot-shutdown-all)
(princ "THE STORY ENDED\n")
