local M = {}

--- Enables the server and `:Stemma`, also where the plugin joined 'runtimepath' after start-up.
---@param config? vim.lsp.Config What to change in the default configuration.
function M.setup(config)
  vim.cmd.runtime('plugin/stemma.lua')
  vim.lsp.config('stemma', config or {})
  vim.lsp.enable('stemma')
end

return M
