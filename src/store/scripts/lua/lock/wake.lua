-- Wake-ups. One only tells a waiter to ask again, so a lost one costs time and nothing else.
--#include lock/admission

-- How soon the first waiter looks again, in case nobody is left to wake it. BLPOP may add 100 ms.
local function watch_interval(state)
  return (state.foreign or state.old) and 200 or 1600
end

local function wake(state, call_id)
  write(state, 'RPUSH', wake_key(state, call_id), '')
  write(state, 'PEXPIREAT', wake_key(state, call_id), digits(state.now + SILENT))
end

-- Wakes those that can hold the lock together with the first.
local function wake_companions(state, first)
  local places = free_places(state, first)
  if state.admitting ~= mode_name(first) then
    for waiter in other_waiters(state, state.queue_key) do
      if places == 0 or not same_mode(waiter, first) then break end
      if waiter ~= first then wake(state, waiter.call) end
      places = places - 1
    end
  elseif first.slots then
    -- The places that were free before have been told of.
    local from, to = math.max(places - state.freed, 0), places - 1 + state.dequeued
    for _, call_id in ipairs(call('ZRANGE', state.queue_key, from, to)) do
      if call_id ~= first.call and call_id ~= state.request.call and state.waiters[call_id] ~= false then wake(state, call_id) end
    end
  end
end

-- Wakes the waiter whose turn it is. A pause or a mark may turn any waiter away, so it wakes all.
-- Asking alone wakes nobody, or waiters that cannot be granted would keep each other awake.
local function wake_waiters(state)
  if state.wake_all then
    for waiter in other_waiters(state, state.queue_key) do wake(state, waiter.call) end
    return
  end
  if state.freed + state.dequeued == 0 then return end
  local own = state.waiters[state.request.call] or nil
  local first = next_in_turn(state, own)
  if not first then return end
  local is_room = has_room(state, first)
  local would_look_late = (first.due or NEVER) > state.now + watch_interval(state)
  if first ~= own and (is_room or state.wake_next or would_look_late) then wake(state, first.call) end
  if is_room and capacity(first) > 1 then wake_companions(state, first) end
end
