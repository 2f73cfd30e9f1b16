-- The subcommands of `:Stemma`.

local M = {}

local function request(command, options, on_result)
  local client = vim.lsp.get_clients({ name = 'stemma', bufnr = 0 })[1]
  if not client then
    local advice = 'Stemma is not attached to this buffer. See :checkhealth stemma.'
    return vim.notify(advice, vim.log.levels.WARN)
  end
  local place = vim.lsp.util.make_position_params(0, client.offset_encoding)
  local params = { command = command, arguments = { vim.tbl_extend('keep', place, options) } }
  client:request('workspace/executeCommand', params, function(err, result)
    if err then
      vim.notify('Stemma: ' .. err.message, vim.log.levels.WARN)
    elseif on_result then
      on_result(result)
    end
  end, 0)
end

local function server_command(command)
  return function()
    request(command, {})
  end
end

local function quickfix(list)
  return function(words)
    request('stemma.places', { list = list, text = words }, function(result)
      local root = vim.uri_to_fname(result.root)
      local items = vim.tbl_map(function(place)
        return { filename = vim.fs.joinpath(root, place.path), lnum = place.line, text = place.text }
      end, result.places)
      if #items == 0 then
        return vim.notify(('Stemma found no %s.'):format(list))
      end
      vim.fn.setqflist({}, ' ', { title = 'Stemma ' .. list, items = items })
      vim.cmd('botright copen')
    end)
  end
end

local subcommands = {
  why = server_command('stemma.showWhy'),
  related = server_command('stemma.showRelated'),
  impact = server_command('stemma.showImpact'),
  map = server_command('stemma.showMap'),
  callers = quickfix('callers'),
  callees = quickfix('callees'),
  tests = quickfix('tests'),
  check = quickfix('findings'),
  search = quickfix('matches'),
  confirm = server_command('stemma.confirm'),
  merge = server_command('stemma.resolveConflicts'),
  resolve = server_command('stemma.resolveAndVerify'),
  fix = server_command('stemma.fix'),
  verify = server_command('stemma.verify'),
  undo = server_command('stemma.undo'),
  decide = function(title)
    request('stemma.decide', { title = title ~= '' and title or nil })
  end,
}

--- The subcommands that begin with a text.
function M.names(start)
  local names = vim.tbl_filter(function(name)
    return vim.startswith(name, start)
  end, vim.tbl_keys(subcommands))
  table.sort(names)
  return names
end

function M.run(name, words)
  if not subcommands[name] then
    local advice = ('There is no `:Stemma %s`. Use one of: %s.'):format(name, table.concat(M.names(''), ', '))
    return vim.notify(advice, vim.log.levels.ERROR)
  end
  subcommands[name](words)
end

return M
