;;; Goes through the shop as an Emacs user would, and prints what was seen as JSON.  -*- lexical-binding: t -*-

(require 'python)
(require 'stemma)

(defvar seen nil)

(defun see (key value)
  (setq seen (plist-put seen key (substring-no-properties value))))

(defun wait (what condition)
  (with-timeout (120 (error "Waited in vain for %s" what))
    (let (result)
      (while (not (setq result (funcall condition)))
        (accept-process-output nil 0.05))
      result)))

(defvar root default-directory)

(defun go (file text)
  (find-file (expand-file-name file root))
  ;; `eglot-ensure' waits for a command loop, which batch mode lacks.
  (unless (eglot-current-server)
    (apply #'eglot--connect (eglot--guess-contact))
    (wait "the server" #'eglot-current-server))
  (goto-char (point-min))
  (search-forward text)
  (goto-char (match-beginning 0)))

(defun finding ()
  (wait "a diagnostic"
        (lambda ()
          (flymake-start)
          (seq-find (lambda (one) (string-prefix-p "stemma" (flymake-diagnostic-text one)))
                    (flymake-diagnostics)))))

(defun act (title file)
  "Run the code action called TITLE, and save FILE, which it changes."
  (let* ((is-it (lambda (action) (string-search title (plist-get action :title))))
         (action (wait title (lambda () (seq-find is-it (eglot-code-actions (point) (point))))))
         (changed (expand-file-name file root)))
    (eglot-execute (eglot-current-server) action)
    (with-current-buffer
        (wait file (lambda ()
                     (let ((buffer (get-file-buffer changed)))
                       (and buffer (buffer-modified-p buffer) buffer))))
      (save-buffer))))

(defun ancestry ()
  "What the servers give ElDoc here, once Stemma has read the history."
  (let ((sources (seq-intersection eldoc-documentation-functions
                                   '(eglot-hover-eldoc-function stemma-eldoc-function)))
        answers)
    (dolist (source sources)
      (funcall source (lambda (text &rest _) (push text answers))))
    (wait "ElDoc" (lambda () (= (length answers) (length sources))))
    (let ((said (string-join answers "\n")))
      (if (string-search "Hover again" said) (ancestry) said))))

;; Of the server's questions, trust and "apply?", the first choice is the yes.
(setq completing-read-function (lambda (_prompt choices &rest _) (elt choices 0))
      eglot-sync-connect 120
      eglot-confirm-server-edits nil
      create-lockfiles nil
      make-backup-files nil
      python-indent-guess-indent-offset nil
      stemma-companion (split-string (getenv "COMPANION")))
(stemma-mode)

(go "shop/prices.py" "total(prices))")
(let ((stale (finding)))
  (see :stale (buffer-substring (flymake-diagnostic-beg stale) (flymake-diagnostic-end stale))))
(see :encoding (plist-get (eglot--capabilities (eglot-current-server)) :positionEncoding))
(see :hover (ancestry))

(stemma-callers)
(with-current-buffer (wait "the callers" (lambda () (get-buffer "*Stemma callers*")))
  (see :callers (buffer-string)))

;; The second report has the file of the first, which must not make Emacs ask.
(defvar reports 0)
(add-hook 'view-mode-hook (lambda () (setq reports (1+ reports))))
(dolist (count '(1 2))
  (go "shop/prices.py" "total(prices))")
  (stemma-why)
  (wait "the report" (lambda () (>= reports count))))
(with-current-buffer "why-total.md"
  (button-activate (next-button (point-min)))
  (see :linked (thing-at-point 'line)))

(go "shop/prices.py" "round_price")
(act "to_cents" "shop/prices.py")

(go "shop/cart.py" "<<<<<<<")
(see :conflict (flymake-diagnostic-text (finding)))
(act "Resolve all" "shop/cart.py")

(go "tests/test_shipping.py" "test_two_kilos")
(act "Synthesize a patch" "shop/shipping.py")

(princ (json-encode seen))
