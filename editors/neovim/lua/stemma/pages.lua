-- Showing Stemma's reports beside the code instead of in its place.

local M = {}

local function is_report(params, client)
  local file = vim.uri_to_fname(params.uri)
  local root = vim.uv.fs_realpath(client.root_dir or '') or client.root_dir or ''
  local is_in_project = vim.fs.relpath(root, vim.uv.fs_realpath(file) or file)
  return not params.external and not params.selection and not is_in_project
end

local function report_window()
  return vim.iter(vim.api.nvim_tabpage_list_wins(0)):find(function(window)
    return vim.b[vim.api.nvim_win_get_buf(window)].stemma_report
  end)
end

--- Opens the first place that the cursor's line links to, in the window of the code.
local function follow_link(folder)
  local path, line = vim.api.nvim_get_current_line():match('%]%(<?(%.%./[^#)>]+)#L(%d+)')
  if path then
    local file = vim.fs.normalize(folder .. '/' .. vim.uri_decode(path), { expand_env = false })
    vim.cmd.wincmd('p')
    vim.api.nvim_win_set_buf(0, vim.fn.bufadd(file))
    vim.bo.buflisted = true
    vim.fn.cursor(tonumber(line), 1)
  end
end

--- Handles `window/showDocument`.
function M.show(err, params, context)
  if not is_report(params, vim.lsp.get_client_by_id(context.client_id)) then
    return vim.lsp.handlers['window/showDocument'](err, params, context)
  end
  -- A scratch buffer: reports quote commit messages, whose modelines must not be obeyed.
  local file, buffer = vim.uri_to_fname(params.uri), vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.fn.readfile(file))
  vim.b[buffer].stemma_report = vim.fs.basename(file)
  vim.bo[buffer].bufhidden = 'wipe'
  vim.bo[buffer].modeline = false
  vim.bo[buffer].modifiable = false
  vim.keymap.set('n', 'q', '<Cmd>close<CR>', { buffer = buffer, desc = 'Close the report' })
  vim.keymap.set('n', '<CR>', function()
    follow_link(vim.fs.dirname(file))
  end, { buffer = buffer, desc = 'Go to the code that this line names' })

  local window = report_window()
  if window then
    vim.api.nvim_win_set_buf(window, buffer)
  else
    window = vim.api.nvim_open_win(buffer, false, { split = 'below' })
  end
  vim.bo[buffer].filetype = vim.filetype.match({ filename = file }) or ''
  vim.wo[window][0].linebreak = true
  if vim.bo[buffer].filetype == 'markdown' and pcall(vim.treesitter.start, buffer) then
    vim.wo[window][0].conceallevel = 2 -- Hides the addresses of links.
  end
  vim.cmd.redraw() -- A question about the report may follow at once.
  return { success = true }
end

return M
