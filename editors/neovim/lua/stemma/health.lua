-- `:checkhealth stemma`

local M = {}

local function report(check)
  local say = ({ ok = vim.health.ok, note = vim.health.info })[check.status] or vim.health.warn
  local text = ('%s: %s'):format(check.name, check.detail)
  if say == vim.health.warn then
    say(text, check.remedy)
  else
    say(check.remedy ~= '' and ('%s %s'):format(text, check.remedy) or text)
  end
end

function M.check()
  vim.health.start('Stemma')
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.health.error('Stemma needs Neovim 0.11 or later.')
  end
  local command = vim.lsp.config.stemma.cmd
  if vim.fn.executable(command[1]) == 0 then
    return vim.health.error(
      ('`%s` was not found.'):format(command[1]),
      'In a clone of Stemma, run `pipx install .`, or set `cmd`: see :help stemma-setup.'
    )
  end
  local client = vim.lsp.get_clients({ name = 'stemma' })[1]
  if client then
    vim.health.ok(('The server is running in %s.'):format(client.root_dir))
  else
    vim.health.info("No server is running. Call vim.lsp.enable('stemma'), and open a Python file.")
  end

  local doctor = vim.iter(command):filter(function(word)
    return word ~= 'serve' and word ~= '--stdio'
  end):totable()
  vim.list_extend(doctor, { 'doctor', '--json' })
  local done = vim.system(doctor, { cwd = client and client.root_dir, text = true }):wait()
  local is_json, result = pcall(vim.json.decode, done.stdout)
  if not is_json then
    return vim.health.error('`stemma doctor` failed: ' .. done.stderr)
  end
  vim.iter(result.checks):each(report)
end

return M
