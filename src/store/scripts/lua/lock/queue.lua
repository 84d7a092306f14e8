-- The queue: waiters by their arrival. A waiter is present while its key `here:CALL` lasts.
--#include lock/holds

-- Bounds the work of one request.
local QUEUE_READ = 1024

local function line_key(state, name)
  return state.queue_key .. ':' .. name
end

-- The sorted sets that have this waiter, each as key, score and member. Beside the queue itself,
-- they let a script find a waiter without reading the others.
local function lines_of(state, waiter)
  local lines = { { state.queue_key, waiter.arrival, waiter.call } }
  if capacity(waiter) > 1 then lines[#lines + 1] = { line_key(state, mode_name(waiter)), waiter.arrival, waiter.call } end
  if waiter.token_digest then lines[#lines + 1] = { line_key(state, waiter.token_digest), waiter.arrival, waiter.call } end
  if waiter.revision then
    lines[#lines + 1] = { line_key(state, 'revisions'), '-' .. waiter.revision, waiter.arrival .. ' ' .. waiter.call }
  end
  return lines
end

local function here_key(state, call_id)
  return state.key_base .. 'here:' .. call_id
end

local function wake_key(state, call_id)
  return state.key_base .. 'wake:' .. call_id
end

-- Its record, present or not; false if it has none.
local function read_waiter(state, call_id)
  if state.waiters[call_id] == nil then
    local waiter = try_decode(call('HGET', state.waiters_key, call_id) or '0')
    state.waiters[call_id] = waiter and waiter.arrival and waiter.mode and waiter or false
  end
  return state.waiters[call_id]
end

local function own_waiter(state)
  return read_waiter(state, state.request.call)
end

local function leave_lines(state, waiter)
  for _, line in ipairs(lines_of(state, waiter)) do write(state, 'ZREM', line[1], line[3]) end
  state.dequeued = state.dequeued + 1
end

local function dequeue(state, waiter)
  leave_lines(state, waiter)
  write(state, 'HDEL', state.waiters_key, waiter.call)
  write(state, 'DEL', wake_key(state, waiter.call), here_key(state, waiter.call))
  state.waiters[waiter.call] = false
  if mode_name(waiter) ~= state.admitting then state.admitting = false end
end

-- Sets `silent_at`, or drops the waiter if it is silent already.
local function is_present(state, waiter)
  if not waiter.silent_at then
    local left = call('PTTL', here_key(state, waiter.call))
    -- The clock has gone back.
    if left > 2 * SILENT then write(state, 'SET', here_key(state, waiter.call), '', 'PX', SILENT) end
    if left < 0 then dequeue(state, waiter) else waiter.silent_at = state.now + math.min(left, SILENT) end
  end
  return waiter.silent_at ~= nil
end

-- Iterates over the other present waiters of a sorted set, in order. `passed`, if given, counts by
-- their mode those that it finds gone. The queue of an older release is not ours to read.
local function other_waiters(state, key, passed)
  local page, index, read = {}, 0, 0
  return function()
    while not state.old do
      index = index + 1
      if index > #page then
        local asked = math.min(read * 7 + 2, QUEUE_READ - read)
        if read > 0 and not page.is_full then return nil end
        page, index = call('ZRANGE', key, read, read + asked - 1), 1
        page.is_full, read = #page == asked, read + asked
        if not page[1] then return nil end
      end
      local call_id = string.match(page[index], '%S+$')
      if call_id ~= state.request.call then
        local waiter = read_waiter(state, call_id)
        if waiter and is_present(state, waiter) then return waiter end
        if not waiter then write(state, 'ZREM', key, page[index]) end
        if passed then passed[#passed + 1] = waiter and mode_name(waiter) or '' end
      end
    end
  end
end

local function leave_queue(state)
  if own_waiter(state) then dequeue(state, own_waiter(state)) end
end

-- While a waiter's rank stays `idle_at`, it only checks in.
local function enqueue(state, waiter, idle_at)
  local expiry, known = digits(state.now + LINGER), own_waiter(state)
  if known then write(state, 'DEL', wake_key(state, waiter.call)) end
  -- On a quorum it comes back with the arrival that all servers share, and another may now be first.
  if known and known.arrival ~= waiter.arrival then leave_lines(state, known) end
  for _, line in ipairs(lines_of(state, waiter)) do
    write(state, 'ZADD', unpack(line))
    write(state, 'PEXPIREAT', line[1], expiry)
  end
  write(state, 'HSET', state.waiters_key, waiter.call, cjson.encode(waiter))
  write(state, 'PEXPIREAT', state.waiters_key, expiry)
  write(state, 'SET', here_key(state, waiter.call), idle_at or '', 'PX', SILENT)
  state.waiters[waiter.call] = waiter
end

local function comes_before(one, other)
  local lead = tonumber(other.arrival) - tonumber(one.arrival)
  return lead > 0 or lead == 0 and one.call < other.call
end
