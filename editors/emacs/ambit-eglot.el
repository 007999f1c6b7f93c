;;; ambit-eglot.el --- Run Ambit through Eglot  -*- lexical-binding: t -*-

;;; Commentary:

;; Eglot runs one server for each major mode.  To have Ambit beside a language's own server, it
;; needs a multiplexer: this file uses `rass', from the PyPI package rassumfrassum.

;;; Code:

(require 'eglot)

(defun ambit-eglot-serve (modes &rest server)
  "Have Eglot run Ambit in MODES, beside the program and arguments in SERVER if there are any."
  (add-to-list 'eglot-server-programs
               (cons modes (if server `("rass" "--" ,@server "--" "ambit" "lsp") '("ambit" "lsp")))))

(defconst ambit-eglot--commands
  ;; Generated from the code by `AMBIT_UPDATE=1 cargo test reference`.
  '(("init")
    ("new" (:title . "What does the task achieve?"))
    ("verify")
    ("close")
    ("start" (:task . "The task to start"))
    ("probe")
    ("log")
    ("pause")
    ("reopen" (:task . "The task to reopen"))
    ("drop" (:task . "The task to drop") (:note . "Why is it dropped?"))
    ("restore")
    ("approve")
    ("reject" (:note . "Why is it rejected?"))
    ("allow" (:path . current-file))
    ("revert" (:path . current-file))
    ("disown" (:path . current-file))
    ("attest" (:criterion . "The criterion that you checked") (:note . "What did you see?"))
    ("accept" (:problem . "Which test or criterion?") (:note . "Why is that acceptable?"))
    ("diff" (:path . current-file))
    ("feature" (:title . "What does the feature achieve?"))
    ("reconcile" (:note . "Why do the proofs still suffice?"))
    ("trace")
    ("report")
    ("publish")
    ("review")
    ("learn"))
  "Each command's name, and the fields that it needs.
A field is its key, with the question to ask or `current-file'.")

(defun ambit-eglot--argument (name)
  "Ask for the fields of the command NAME.  An empty answer leaves one out."
  ;; With `:choose', the server asks which target is meant, where there are several.
  (let ((argument (list :choose t)))
    (pcase-dolist (`(,key . ,source) (cdr (assoc name ambit-eglot--commands)))
      (let ((value (if (eq source 'current-file)
                       (buffer-file-name)
                     (read-string (concat source (if (string-suffix-p "?" source) " " ": "))))))
        (unless (member value '(nil ""))
          (setq argument (plist-put argument key value)))))
    argument))

(defun ambit-eglot-command (name)
  "Run Ambit's command NAME."
  (interactive (list (completing-read "Ambit: " ambit-eglot--commands nil t)))
  (let ((argument (ambit-eglot--argument name)))
    (jsonrpc-async-request (eglot-current-server) :workspace/executeCommand
                           (list :command (concat "ambit." name) :arguments (vector argument))
                           :timeout nil)))

;; Some of Ambit's commands write files.
(add-hook 'eglot-managed-mode-hook #'turn-on-auto-revert-mode)

;; Task files are Markdown, which Emacs opens in `text-mode' unless it has a mode for that.
(unless (assoc-default "task.md" auto-mode-alist #'string-match)
  (add-to-list 'auto-mode-alist '("\\.md\\'" . text-mode)))
(ambit-eglot-serve '(markdown-mode text-mode))

(provide 'ambit-eglot)
;;; ambit-eglot.el ends here
