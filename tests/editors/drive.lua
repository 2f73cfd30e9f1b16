-- Goes through the shop as a Neovim user would, and prints what was seen as JSON.

local seen = {}

local function wait(what, condition)
  local result
  vim.wait(120000, function()
    result = condition()
    return result and true
  end, 30)
  return assert(result, 'Waited in vain for ' .. what)
end

local function go(file, text)
  vim.cmd.drop(file)
  wait('both servers', function()
    return #vim.lsp.get_clients({ bufnr = 0 }) == 2
  end)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search('\\V' .. text, 'c') > 0, text)
end

local function finding()
  return wait('a diagnostic', function()
    return vim.iter(vim.diagnostic.get(0)):find(function(diagnostic)
      return diagnostic.source == 'stemma'
    end)
  end)
end

--- Runs the code action, and saves the file that it changes.
local function act(title, file)
  local buffer = vim.fn.bufadd(file)
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return action.title:find(title, 1, true)
    end,
  })
  wait(title, function()
    return vim.bo[buffer].modified
  end)
  vim.cmd('silent wall')
end

-- Of the server's questions, trust and "apply?", the first choice is the yes.
local function say_yes(choices, _, on_choice)
  seen.report = vim.iter(vim.api.nvim_list_bufs()):fold('', function(text, buffer)
    local is_report = vim.b[buffer].stemma_report
    return is_report and table.concat(vim.fn.getbufline(buffer, 1, '$'), '\n') or text
  end)
  vim.schedule(function()
    on_choice(choices[1], 1)
  end)
end

vim.ui.select = say_yes
vim.opt.runtimepath:append(vim.env.PLUGIN)
vim.cmd('filetype on')
vim.lsp.config('ty', { cmd = { 'ty', 'server' }, filetypes = { 'python' }, root_markers = { '.git' } })
vim.lsp.enable('ty')
require('stemma').setup()

go('shop/prices.py', 'total(prices))')
local stale = finding()
seen.encoding = vim.lsp.get_clients({ name = 'stemma' })[1].offset_encoding
seen.stale = vim.api.nvim_buf_get_text(0, stale.lnum, stale.col, stale.end_lnum, stale.end_col, {})[1]

repeat
  vim.lsp.buf.hover()
  local float = wait('the hover', function()
    return vim.b.lsp_floating_preview
  end)
  seen.hover = table.concat(vim.fn.getbufline(vim.api.nvim_win_get_buf(float), 1, '$'), '\n')
  vim.api.nvim_win_close(float, true)
  vim.b.lsp_floating_preview = nil
until not seen.hover:find('Hover again')

vim.cmd('Stemma callers')
seen.callers = wait('the quickfix list', function()
  return vim.fn.getqflist()[1]
end).text
vim.cmd.cclose()

vim.cmd('Stemma why')
local report = wait('the report', function()
  return vim.iter(vim.api.nvim_list_wins()):find(function(window)
    return vim.b[vim.api.nvim_win_get_buf(window)].stemma_report
  end)
end)
vim.api.nvim_set_current_win(report)
vim.fn.search('prices.py:')
vim.cmd('normal \r')
seen.linked = vim.api.nvim_get_current_line()

go('shop/prices.py', 'round_price')
act('to_cents', 'shop/prices.py')

go('shop/cart.py', '<<<<<<<')
seen.conflict = finding().message
act('Resolve all', 'shop/cart.py')

go('tests/test_shipping.py', 'test_two_kilos')
act('Synthesize a patch', 'shop/shipping.py')

seen.completion = vim.fn.getcompletion('Stemma call', 'cmdline')
vim.cmd('silent checkhealth stemma')
seen.health = wait('the health report', function()
  local text = table.concat(vim.fn.getline(1, '$'), '\n')
  return text:find('sandbox') and text
end)

io.stdout:write(vim.json.encode(seen))
