;;; stemma.el --- Why Python code is as it is, through Eglot  -*- lexical-binding: t -*-

;; Version: 0.1.0
;; Package-Requires: ((emacs "30.1"))
;; Keywords: languages, tools, vc
;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Runs the Stemma language server under Eglot:
;;
;;   (stemma-mode)
;;   (add-hook 'python-base-mode-hook #'eglot-ensure)
;;
;; Eglot talks to one server for each buffer.  To keep your type checker,
;; install the multiplexer rassumfrassum and set `stemma-companion'.
;;
;; The decisions behind the function at point appear in ElDoc, findings in
;; Flymake, and fixes in `eglot-code-actions'.  See also the commands whose
;; names begin with "stemma-".

;;; Code:

(require 'eglot)
(require 'jsonrpc)
(require 'url-util)

(defgroup stemma nil
  "Why Python code is as it is."
  :group 'eglot)

(defcustom stemma-command '("stemma" "serve")
  "The program and arguments that start Stemma."
  :type '(repeat string)
  :risky t)

(defcustom stemma-companion nil
  "The program and arguments of a second server, or nil for Stemma alone.
An example is (\"ty\" \"server\")."
  :type '(repeat string)
  :risky t)

(defcustom stemma-multiplexer '("rass" "--log-level" "warn")
  "The program and arguments that start rassumfrassum."
  :type '(repeat string)
  :risky t)

;;;; Reports

(defconst stemma--report-files "/pages/[^/]+-[0-9a-f]\\{12\\}/[^/]+\\'"
  "Matches the files in which the server writes its reports.")

(defconst stemma--link
  "\\[\\(\\(?:\\\\.\\|[^]\n]\\)+\\)\\](<?\\(\\.\\./[^#)>]+\\)#L\\([0-9]+\\)>?)"
  "Matches a report's link to code, with its label, its path and its line.")

(defun stemma--visit (place)
  "Go to PLACE, which is a file and a line."
  (find-file-other-window (car place))
  (goto-char (point-min))
  (forward-line (1- (cdr place))))

(defun stemma--dress-report ()
  "If this buffer is a report, make it read-only and its links buttons."
  (when (string-match-p stemma--report-files buffer-file-name)
    (view-mode)
    (visual-line-mode)
    (remove-overlays)
    (save-excursion
      (goto-char (point-min))
      (while (re-search-forward stemma--link nil t)
        (let ((path (match-string 2))
              (line (string-to-number (match-string 3)))
              (button (make-button (match-beginning 0) (match-end 0)
                                   'action #'stemma--visit 'display (match-string 1))))
          (setq path (decode-coding-string (url-unhex-string path) 'utf-8))
          (button-put button 'button-data (cons (expand-file-name path) line)))))))

;;;; Starting

(defconst stemma--program '((python-mode python-ts-mode) . stemma--contact)
  "Our entry in `eglot-server-programs'.")

(defun stemma--require-program (command remedy)
  "Signal an error with REMEDY unless the program of COMMAND exists."
  (unless (executable-find (car command) t)
    (user-error "The program `%s' was not found.  %s" (car command) remedy)))

(defun stemma--contact (&rest _)
  "Return the command line for Eglot to start."
  (stemma--require-program
   stemma-command "In a clone of Stemma run `pipx install .', or set `stemma-command'")
  (if (null stemma-companion)
      stemma-command
    (stemma--require-program stemma-multiplexer "Run `pipx install rassumfrassum'")
    `(,@stemma-multiplexer "--" ,@stemma-companion "--" ,@stemma-command)))

;;;###autoload
(define-minor-mode stemma-mode
  "Make Eglot start Stemma for Python buffers."
  :global t
  (setq eglot-server-programs (remove stemma--program eglot-server-programs))
  (when stemma-mode
    (push stemma--program eglot-server-programs))
  ;; Reports are written anew, and quote commits, whose file variables must not be obeyed.
  (dolist (regexps '(revert-without-query inhibit-local-variables-regexps))
    (set regexps (remove stemma--report-files (symbol-value regexps)))
    (when stemma-mode
      (add-to-list regexps stemma--report-files)))
  (let ((change (if stemma-mode #'add-hook #'remove-hook)))
    (funcall change 'eglot-managed-mode-hook #'stemma--join-eldoc)
    (funcall change 'find-file-hook #'stemma--dress-report)))

;;;; Asking

(defun stemma--server ()
  "Return the server of this buffer if Stemma is part of it."
  (and (eglot-managed-p)
       (seq-contains-p (eglot-server-capable :executeCommandProvider :commands)
                       "stemma.hover")
       (eglot-current-server)))

(defun stemma--at-point (command &rest options)
  "Return the parameters that run COMMAND at point with the plist OPTIONS."
  `(:command ,command :arguments [(,@(eglot--TextDocumentPositionParams) ,@options)]))

(defun stemma--run (command &optional callback &rest options)
  "Run the server's COMMAND at point, and give its result to CALLBACK.
OPTIONS is a plist that COMMAND gets too."
  (jsonrpc-async-request
   (or (stemma--server)
       (user-error "Stemma does not serve this buffer; enable `stemma-mode' and run `eglot'"))
   :workspace/executeCommand (apply #'stemma--at-point command options)
   :success-fn (or callback #'ignore)
   :error-fn (lambda (error) (message "Stemma: %s" (plist-get error :message)))
   :timeout nil
   :deferred (intern command)))

;;;; ElDoc

(defun stemma--join-eldoc ()
  "Add the ancestry to ElDoc where hovers go to the companion alone."
  (if (and stemma-companion (stemma--server))
      (add-hook 'eldoc-documentation-functions #'stemma-eldoc-function 90 t)
    (remove-hook 'eldoc-documentation-functions #'stemma-eldoc-function t)))

(defun stemma-eldoc-function (callback &rest _)
  "Give CALLBACK the decisions behind the function at point."
  (stemma--run "stemma.hover"
               (lambda (result)
                 (let ((text (plist-get result :text)))
                   (funcall callback text :echo (and text (string-search "\n" text))))))
  t)

;;;; Lists of places

(defun stemma--list (title &optional text)
  "Show the list of places called TITLE in a compilation buffer.
TEXT is what to search for, where the list needs that."
  (stemma--run
   "stemma.places"
   (lambda (result)
     (with-current-buffer (get-buffer-create (format "*Stemma %s*" title))
       (let ((inhibit-read-only t)
             (places (plist-get result :places)))
         (erase-buffer)
         (insert (format "%s: %d\n\n" title (length places)))
         (seq-doseq (place places)
           (insert (format "%s:%d: %s\n" (plist-get place :path) (plist-get place :line)
                           (plist-get place :text)))))
       (setq default-directory
             (file-name-as-directory (eglot-uri-to-path (plist-get result :root))))
       (compilation-mode)
       (goto-char (point-min))
       (setq next-error-last-buffer (current-buffer))
       (display-buffer (current-buffer))))
   :list title :text text))

;;;; Commands

(defun stemma-why ()
  "Show why the definition at point is as it is."
  (interactive)
  (stemma--run "stemma.showWhy"))

(defun stemma-related ()
  "Show the decisions near the definition at point."
  (interactive)
  (stemma--run "stemma.showRelated"))

(defun stemma-impact ()
  "Show what a change to the definition at point can reach."
  (interactive)
  (stemma--run "stemma.showImpact"))

(defun stemma-map ()
  "Open the architecture map in a browser."
  (interactive)
  (stemma--run "stemma.showMap"))

(defun stemma-callers ()
  "List each call of the definition at point."
  (interactive)
  (stemma--list "callers"))

(defun stemma-callees ()
  "List what the definition at point reaches directly."
  (interactive)
  (stemma--list "callees"))

(defun stemma-check ()
  "List the stale context of the whole project."
  (interactive)
  (stemma--list "findings"))

(defun stemma-tests ()
  "List each test that reaches the definition at point."
  (interactive)
  (stemma--list "tests"))

(defun stemma-search (text)
  "List the code and the decisions that are about TEXT."
  (interactive "sSearch for: ")
  (stemma--list "matches" text))

(defun stemma-decide (title)
  "Record a decision called TITLE about the definition at point."
  (interactive "sDecision: ")
  (stemma--run "stemma.decide" nil :title title))

(defun stemma-confirm ()
  "Confirm that what is written about the definition at point is still true."
  (interactive)
  (stemma--run "stemma.confirm"))

(defun stemma-resolve-conflicts ()
  "Resolve each merge conflict in this buffer that is safe to resolve."
  (interactive)
  (stemma--run "stemma.resolveConflicts"))

(defun stemma-resolve ()
  "Resolve the merge in progress, and verify the result by running it."
  (interactive)
  (stemma--run "stemma.resolveAndVerify"))

(defun stemma-fix ()
  "Synthesize a patch for the failing test, or the function, at point."
  (interactive)
  (stemma--run "stemma.fix"))

(defun stemma-verify ()
  "Check that the function at point behaves as its committed version does."
  (interactive)
  (stemma--run "stemma.verify"))

(defun stemma-undo ()
  "Take back the last change that Stemma applied."
  (interactive)
  (stemma--run "stemma.undo"))

(provide 'stemma)
;;; stemma.el ends here
