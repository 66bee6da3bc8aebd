-- Headless Neovim, set up by the lines in docs/editor.md, drives each feature of `crosscheck lsp`.
-- Run: nvim --clean --headless -l tests/lsp/neovim.lua PROGRAM

local top = vim.fn.fnamemodify(arg[0], ':p:h:h:h')
local scratch = vim.fn.tempname()
local root = scratch .. '/plätt form'
local patience = 30000

---@param path string
---@return string
local function read(path)
  local file = assert(io.open(path, 'rb'))
  local text = file:read('*a')
  file:close()
  return text
end

---@param what string
---@param got any
---@param wanted any
local function expect(what, got, wanted)
  assert(vim.deep_equal(got, wanted), ('%s: got %s, wanted %s'):format(what, vim.inspect(got), vim.inspect(wanted)))
end

---@param what string
---@param look fun(): any
---@return any
local function await(what, look)
  local found
  vim.wait(patience, function()
    found = look()
    return found and true or false
  end, 10)
  return found or error('this never came: ' .. what .. '\n' .. vim.inspect(vim.diagnostic.get()))
end

local function copy_example_with_crlf()
  local example = top .. '/examples/platform'
  for name, kind in vim.fs.dir(example, { depth = 9 }) do
    if kind == 'file' then
      vim.fn.mkdir(vim.fs.dirname(root .. '/' .. name), 'p')
      local text = read(example .. '/' .. name):gsub('\n', '\r\n')
      vim.fn.writefile(vim.split(text, '\n'), root .. '/' .. name, 'b')
    end
  end
end

local function set_up_as_documented()
  vim.env.PATH = vim.fn.fnamemodify(arg[1], ':p:h') .. ':' .. vim.env.PATH
  vim.env.CROSSCHECK_MIRRORS = '*=off'
  vim.env.CROSSCHECK_CACHE_DIR = scratch .. '/cache'
  vim.o.swapfile = false
  vim.cmd('filetype on')
  for block in read(top .. '/docs/editor.md'):gmatch('```lua\n(.-)```') do
    assert(load(block))()
  end
  -- Neovim would choose UTF-8, in which a miscounted column goes unnoticed.
  vim.lsp.config('crosscheck', {
    capabilities = { general = { positionEncodings = { 'utf-16' } } },
    on_exit = function(status)
      vim.g.server_status = status
    end,
  })
end

---@param name string
---@return vim.lsp.Client
local function open(name)
  vim.cmd.buffer(vim.fn.bufadd(root .. '/' .. name))
  expect('the line ends of ' .. name, vim.bo.fileformat, 'dos')
  return await('the server', function()
    return vim.lsp.get_clients({ bufnr = 0 })[1]
  end)
end

---Puts the cursor on the first match of a plain text, and returns its line and byte, both from 0.
---@param text string
---@return integer, integer
local function go_to(text)
  for number, line in ipairs(vim.api.nvim_buf_get_lines(0, 0, -1, false)) do
    local byte = line:find(text, 1, true)
    if byte then
      vim.api.nvim_win_set_cursor(0, { number, byte - 1 })
      return number - 1, byte - 1
    end
  end
  error(('%s has no `%s`'):format(vim.fn.bufname(), text))
end

---@param from string
---@param to string
local function replace(from, to)
  local line, byte = go_to(from)
  vim.api.nvim_buf_set_text(0, line, byte, line, byte + #from, vim.split(to, '\n'))
end

---@param buffer integer
---@param text string
---@return boolean
local function holds(buffer, text)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), '\n'):find(text, 1, true) ~= nil
end

---@param buffer integer
---@param text string
local function await_text(buffer, text)
  await(text, function()
    return holds(buffer, text)
  end)
end

---The diagnostic with this code, and the text that it underlines.
---@param code string
---@return vim.Diagnostic, string
local function await_diagnostic(code)
  local found = await(code, function()
    return vim.iter(vim.diagnostic.get()):find(function(one)
      return one.code == code
    end)
  end)
  vim.fn.bufload(found.bufnr)
  return found, vim.api.nvim_buf_get_text(found.bufnr, found.lnum, found.col, found.end_lnum, found.end_col, {})[1]
end

local function await_no_error()
  await('the end of all errors', function()
    return #vim.diagnostic.get(nil, { severity = vim.diagnostic.severity.ERROR }) == 0
  end)
end

---@param title string A pattern.
local function apply_action(title)
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return action.title:lower():find(title) ~= nil
    end,
  })
end

---The places that `vim.lsp.buf.definition` or its like finds, as `file: the text from there on`.
---@param ask fun(options: table)
---@return string[]
local function places_from(ask)
  local items
  ask({
    on_list = function(list)
      items = list.items
    end,
  })
  return vim.tbl_map(
    function(item)
      return item.filename:sub(#root + 2) .. ': ' .. vim.trim(item.text:sub(item.col))
    end,
    await('places', function()
      return items
    end)
  )
end

local code = 'apis/database/kcl/main.k'
local storage = 'allocatedStorage = _spec.storageGB'
local storage_after_wide_text = 'allocatedStorage = {"é😀" = _spec.storageGB}["é😀"]'

---@type [string, fun()][]
local cases = {
  {
    'a fault in unsaved KCL is underlined, and a quick fix mends it',
    function()
      expect('the encoding', open(code).offset_encoding, 'utf-16')
      replace(storage, storage_after_wide_text)
      replace('storageGB}', 'storageGb}')
      local _, word = await_diagnostic('kcl/unknown-xr-field')
      expect('the underlined word', word, 'storageGb')
      go_to('storageGb')
      apply_action('storagegb')
      await_text(0, storage_after_wide_text)
      await_no_error()
    end,
  },
  {
    'completion offers the fields of the XR in a file that does not parse',
    function()
      open(code)
      replace('storageGB}["é😀"]', 'sto ')
      local line, byte = go_to('_spec.sto ')
      vim.api.nvim_win_set_cursor(0, { line + 1, byte + #'_spec.sto' })
      local params = vim.lsp.util.make_position_params(0, 'utf-16')
      local _, answer = next(assert(vim.lsp.buf_request_sync(0, 'textDocument/completion', params, patience)))
      local item = vim.iter(answer.result.items):find(function(one)
        return one.label == 'storageGB'
      end)
      vim.lsp.util.apply_text_edits({ item.textEdit }, vim.api.nvim_get_current_buf(), 'utf-16')
      replace('= _spec.storageGB ', '= _spec.storageGB}["é😀"]')
      expect('the completed line', holds(0, storage_after_wide_text), true)
      await_no_error()
    end,
  },
  {
    'hover shows the value in the example',
    function()
      open(code)
      go_to('storageGB}')
      vim.lsp.buf.hover()
      local window = await('a hover', function()
        return vim.b.lsp_floating_preview
      end)
      expect('the hover has the value', holds(vim.api.nvim_win_get_buf(window), '100'), true)
      vim.api.nvim_win_close(window, true)
    end,
  },
  {
    'a read leads to its XRD field, and back',
    function()
      open(code)
      go_to('storageGB}')
      expect('the definition', places_from(vim.lsp.buf.definition), { 'apis/database/definition.yaml: storageGB:' })
      open('apis/database/definition.yaml')
      go_to('storageGB')
      local places = places_from(function(options)
        vim.lsp.buf.references(nil, options)
      end)
      assert(vim.list_contains(places, code .. ': storageGB}["é😀"]'), vim.inspect(places))
    end,
  },
  {
    'an edit of the XRD shows in an example that is not open',
    function()
      open('apis/database/definition.yaml')
      replace('maximum: 35', 'maximum: 7')
      local found, word = await_diagnostic('schema/range')
      expect('the file', vim.api.nvim_buf_get_name(found.bufnr), root .. '/examples/orders-db.yaml')
      expect('the underlined word', word, 'retentionDays')
      replace('maximum: 7', 'maximum: 35')
      await_no_error()
    end,
  },
  {
    'formatting is kcl fmt',
    function()
      open(code)
      replace('username = "app"', 'username={"😀"="app"}["😀"]')
      await_diagnostic('kcl/format')
      vim.lsp.buf.format({ timeout_ms = patience })
      expect('the formatted line', holds(0, '\n        username = {"😀" = "app"}["😀"]\n'), true)
      await_no_error()
    end,
  },
  {
    'the render beside the code follows it',
    function()
      open(code)
      await('a code lens', function()
        return #vim.lsp.codelens.get({ bufnr = 0 }) > 0
      end)
      go_to('_params')
      vim.lsp.codelens.run()
      local window = await('the preview', function()
        return vim.api.nvim_list_wins()[2]
      end)
      await_text(vim.api.nvim_win_get_buf(window), 'instanceClass: db.m7g.large')
      replace('"db.m7g.large"', '"db.r7g.large"')
      await_text(vim.api.nvim_win_get_buf(window), 'instanceClass: db.r7g.large')
      vim.api.nvim_win_close(window, true)
    end,
  },
  {
    'a finding is waived in crosscheck.yaml',
    function()
      open('apis/webapp/kcl/main.k')
      replace('privileged = False', 'privileged = True')
      local found = await('an error', function()
        return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })[1]
      end)
      vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
      vim.ui.select = function(items, _, choose)
        choose(items[1])
      end
      local config = vim.fn.bufadd(root .. '/crosscheck.yaml')
      apply_action('waive')
      await_text(config, found.code)
      vim.api.nvim_buf_call(config, function()
        replace('TODO say why this is acceptable', 'It drives a device.')
      end)
      await('the end of ' .. found.code, function()
        return not vim.iter(vim.diagnostic.get(0)):any(function(one)
          return one.code == found.code and one.lnum == found.lnum
        end)
      end)
    end,
  },
  {
    'what was saved gets the same errors from validate, and the server ends well',
    function()
      local client = open(code)
      replace('_classes[', '_clases[')
      local found = await_diagnostic('kcl/name')
      vim.cmd('silent wall')
      local run = vim.system({ 'crosscheck', 'validate', '--format', 'json' }, { cwd = root }):wait()
      local report = vim.json.decode(run.stdout)
      local same = vim.iter(report.findings):find(function(one)
        return one.rules[1] == found.code
      end)
      expect('its place', { same.file, same.line, same.column }, { code, found.lnum + 1, found.col + 1 })
      client:stop()
      await('the end of the server', function()
        return vim.g.server_status
      end)
      expect('the exit status', vim.g.server_status, 0)
    end,
  },
}

copy_example_with_crlf()
set_up_as_documented()
-- Each case starts from the text that the one before left.
for _, case in ipairs(cases) do
  io.stdout:write(case[1], '\n')
  case[2]()
end
