-- Held out from training: routing, compression, a small language, matrices, a puzzle, templates
-- and a scheduler.
local state = 7
local function roll(sides)
  state = (state * 1103515245 + 12345) & 0x7fffffff
  return (state >> 8) % sides + 1
end

local Heap = {}
Heap.__index = Heap

function Heap:push(item)
  local at = #self + 1
  while at > 1 and self[at // 2].cost > item.cost do self[at], at = self[at // 2], at // 2 end
  self[at] = item
end

function Heap:pop()
  local top, last, at = self[1], table.remove(self), 1
  while at * 2 <= #self do
    local child = at * 2
    if child < #self and self[child + 1].cost < self[child].cost then child = child + 1 end
    if last.cost <= self[child].cost then break end
    self[at], at = self[child], child
  end
  if #self > 0 then self[at] = last end
  return top
end

local function routing()
  local side, toll, best, queue = 130, {}, {}, setmetatable({}, Heap)
  for cell = 1, side * side do toll[cell] = roll(9) end
  queue:push({cell = 1, cost = 0})
  while #queue > 0 do
    local step = queue:pop()
    if not best[step.cell] then
      best[step.cell] = step.cost
      for _, move in ipairs({1, -1, side, -side}) do
        local cell = step.cell + move
        if toll[cell] and not best[cell] then queue:push({cell = cell, cost = step.cost + toll[cell]}) end
      end
    end
  end
  return best[side * side // 2]
end

local function compression()
  local pieces, codes, count, output, prefix = {}, {}, 256, {}, ""
  for i = 1, 60000 do pieces[i] = ("%o"):format(roll(roll(600))) end
  local input = table.concat(pieces, ";")
  for at = 1, #input do
    local letter = input:sub(at, at)
    local longer = prefix .. letter
    if #longer == 1 or codes[longer] then
      prefix = longer
    else
      table.insert(output, codes[prefix] or prefix:byte())
      count = count + 1
      codes[longer], prefix = count, letter
    end
  end
  return #output
end

local function language()
  local operators = {
    ["+"] = function(a, b) return function(env) return a(env) + b(env) end end,
    ["-"] = function(a, b) return function(env) return a(env) - b(env) end end,
    ["*"] = function(a, b) return function(env) return a(env) * b(env) % 1009 end end,
  }
  local function write(depth)
    if depth == 0 then return roll(2) == 1 and "x" or tostring(roll(50)) end
    return ("(%s %s %s)"):format(({"+", "-", "*"})[roll(3)], write(depth - 1), write(depth - 1))
  end
  local function compile(tokens)
    local token = tokens()
    if operators[token] then return operators[token](compile(tokens), compile(tokens)) end
    local number = tonumber(token)
    return function(env) return number or env[token] end
  end
  local sum = 0
  for _ = 1, 250 do
    local program = compile(write(6):gmatch("[^%s()]+"))
    for x = 1, 40 do sum = sum + program({x = x}) end
  end
  return sum
end

local function matrices()
  local size, a, trace = 140, {}, 0.0
  for i = 1, size do
    a[i] = {}
    for j = 1, size do a[i][j] = roll(64) / 8 end
  end
  for i = 1, size do
    for j = 1, size do
      local sum, row = 0.0, a[i]
      for k = 1, size do sum = sum + row[k] * a[k][j] end
      trace = math.max(trace, sum)
    end
  end
  return math.floor(trace)
end

local function queens(size, row, columns, rising, falling)
  if row > size then return 1 end
  local ways = 0
  for column = 1, size do
    if not (columns[column] or rising[row + column] or falling[row - column]) then
      columns[column], rising[row + column], falling[row - column] = true, true, true
      ways = ways + queens(size, row + 1, columns, rising, falling)
      columns[column], rising[row + column], falling[row - column] = false, false, false
    end
  end
  return ways
end

local function templates()
  local lines = {}
  for i = 1, 20000 do
    local fields = {who = "guest" .. roll(500), sum = ("%.2f"):format(roll(9999) / 7), n = i}
    lines[i] = ("Dear ${who}, order ${n} comes to ${sum}."):gsub("%${(%w+)}", fields):lower()
  end
  table.sort(lines)
  return #lines[1] + #table.concat(lines)
end

local function scheduler()
  local tasks, done = {}, 0
  for i = 1, 200 do
    tasks[i] = coroutine.create(function(...)
      for turn = 1, 400 + i do done = done + select("#", coroutine.yield(turn, ...)) end
    end)
  end
  while #tasks > 0 do
    local task = table.remove(tasks, roll(#tasks))
    coroutine.resume(task, table.unpack({1, 2, 3}, 1, roll(3)))
    if coroutine.status(task) ~= "dead" then tasks[#tasks + 1] = task end
  end
  return done
end

local results = table.concat({routing(), compression(), language(), matrices(),
                              queens(9, 1, {}, {}, {}), templates(), scheduler()}, " ")
print(results)
assert(results == "248 44124 4880009 2947 352 849073 1174")
