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

(defun ambit-eglot-command (name)
  "Run Ambit's command NAME, for those that no code action offers."
  (interactive (list (completing-read "Ambit: " '("init" "new" "feature" "start" "verify" "pause" "close" "log" "report") nil t)))
  (jsonrpc-async-request (eglot-current-server) :workspace/executeCommand
                         (list :command (concat "ambit." name)
                               :arguments (if (member name '("new" "feature"))
                                              (vector (list :title (read-string "What does it achieve? ")))
                                            []))
                         :timeout nil))

;; Some of Ambit's commands write files.
(add-hook 'eglot-managed-mode-hook #'turn-on-auto-revert-mode)

;; Task files are Markdown, which Emacs opens in `text-mode' unless it has a mode for that.
(unless (assoc-default "task.md" auto-mode-alist #'string-match)
  (add-to-list 'auto-mode-alist '("\\.md\\'" . text-mode)))
(ambit-eglot-serve '(markdown-mode text-mode))

(provide 'ambit-eglot)
;;; ambit-eglot.el ends here
