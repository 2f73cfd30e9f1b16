-- The configuration for `vim.lsp.enable('stemma')`.

local project_files = { 'pyproject.toml', 'setup.py', 'setup.cfg' }

---@type vim.lsp.Config
return {
  cmd = { 'stemma', 'serve' },
  filetypes = { 'python', 'markdown', 'rst' },

  -- A library file has no root, and a Markdown file alone does not make a Python project.
  root_dir = function(buffer, on_dir)
    local project = vim.fs.root(buffer, project_files)
    local root = vim.fs.root(buffer, '.git') or project
    local is_served = vim.iter(vim.lsp.get_clients({ name = 'stemma' })):any(function(client)
      return client.root_dir == root
    end)
    if root and (vim.bo[buffer].filetype == 'python' or project or is_served) then
      on_dir(root)
    end
  end,

  -- Neovim 0.11 cannot be told to pull diagnostics again, after a commit or a test run.
  before_init = function(params)
    if not vim.tbl_get(params.capabilities, 'workspace', 'diagnostics', 'refreshSupport') then
      params.capabilities.textDocument.diagnostic = nil
    end
  end,

  handlers = {
    ['window/showDocument'] = function(...)
      return require('stemma.pages').show(...)
    end,
  },
}
