-- Training: a JSON codec, trees, physics, sorting, objects, coroutines and text handling.
local seed = 42
local function random(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit + 1
end

local function encode(value)
  if type(value) == "string" then return string.format("%q", value) end
  if type(value) ~= "table" then return tostring(value) end
  local parts = {}
  if #value > 0 then
    for i, item in ipairs(value) do parts[i] = encode(item) end
    return "[" .. table.concat(parts, ",") .. "]"
  end
  for key, item in pairs(value) do parts[#parts + 1] = '"' .. key .. '":' .. encode(item) end
  return "{" .. table.concat(parts, ",") .. "}"
end

local function decode(text, at)
  local first = text:sub(at, at)
  if first == '"' then return text:match('^"([^"]*)"()', at) end
  if first ~= "[" and first ~= "{" then
    local word, after = text:match("^([%w.+-]+)()", at)
    return tonumber(word) or word == "true", after
  end
  local result = {}
  repeat
    local key = #result + 1
    if first == "{" then key, at = decode(text, at + 1) end
    result[key], at = decode(text, at + 1)
  until text:byte(at) ~= 44
  return result, at + 1
end

local function json()
  local records, sum = {}, 0
  for i = 1, 6000 do
    records[i] = {id = i, name = "user" .. random(9999), on = i % 3 == 0, at = {random(90), i / 4}}
  end
  for _, record in ipairs((decode(encode(records), 1))) do sum = sum + record.at[1] + #record.name end
  return sum
end

local function trees()
  local function grow(depth)
    if depth == 0 then return {} end
    return {left = grow(depth - 1), right = grow(depth - 1)}
  end
  local function size(tree)
    return tree.left and 1 + size(tree.left) + size(tree.right) or 1
  end
  local sum = 0
  for i = 1, 120 do sum = sum + size(grow(8 + i % 4)) end
  return sum
end

local function physics()
  local bodies = {}
  for i = 1, 12 do bodies[i] = {x = random(99) + 0.5, y = random(99) + 0.5, vx = 0.0, vy = 0.0} end
  for _ = 1, 3500 do
    for i, a in ipairs(bodies) do
      for j = i + 1, #bodies do
        local b = bodies[j]
        local dx, dy = a.x - b.x, a.y - b.y
        local pull = 0.01 / math.sqrt(dx * dx + dy * dy + 1)
        a.vx, a.vy, b.vx, b.vy = a.vx - dx * pull, a.vy - dy * pull, b.vx + dx * pull, b.vy + dy * pull
      end
      a.x, a.y = a.x + a.vx * 0.01, a.y + a.vy * 0.01
    end
  end
  return math.floor(bodies[1].x)
end

local function sorting()
  local numbers, composite, hash = {}, {}, 0
  for i = 1, 50000 do numbers[i] = random(1000000) end
  table.sort(numbers, function(a, b) return a > b end)
  for i = 2, 400000 do
    if not composite[i] then
      for multiple = i * i, 400000, i do composite[multiple] = true end
      hash = (hash << 3 ~ hash >> 5 ~ numbers[i % #numbers + 1]) & 0xffffff
    end
  end
  return hash
end

local function objects()
  local Account = {}
  Account.__index = Account
  Account.__add = function(a, b) return Account.new(a.balance + b.balance) end
  function Account.new(balance) return setmetatable({balance = balance}, Account) end
  function Account:withdraw(amount)
    if amount > self.balance then error("overdrawn", 0) end
    self.balance = self.balance - amount
  end
  local amounts = coroutine.wrap(function()
    for _ = 1, 120000 do coroutine.yield(random(100)) end
  end)
  local total, refused = Account.new(0), 0
  for amount in amounts do
    local account = Account.new(95)
    if not pcall(function() account:withdraw(amount) end) then refused = refused + 1 end
    total = total + account
  end
  return total.balance + refused
end

local function text()
  local words, counts, distinct = {}, {}, 0
  for i = 1, 70000 do words[i] = string.char(96 + random(26), 96 + random(26)):rep(random(3)) end
  local page = table.concat(words, " "):gsub("%f[%a][aeiou]", string.upper)
  for word in page:gmatch("%a+") do counts[word] = (counts[word] or 0) + 1 end
  for word in next, counts do distinct = distinct + (word:find("%u") and 2 or 1) end
  return distinct
end

local results = table.concat({json(), trees(), physics(), sorting(), objects(), text()}, " ")
print(results)
assert(results == "325470 230280 82 15422074 5935400 2418")
