vim.api.nvim_create_user_command('Stemma', function(call)
  require('stemma.commands').run(call.fargs[1] or 'why', table.concat(call.fargs, ' ', 2))
end, {
  nargs = '*',
  desc = 'Ask Stemma about the code under the cursor',
  complete = function(typed, line)
    return line:match('Stemma%s+%S+%s') and {} or require('stemma.commands').names(typed)
  end,
})
