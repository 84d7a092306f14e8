-- A call that cannot have the lock now: what is in its way, and its place in the queue.
--#include lock/wake
--#include lock/foreign
--#include rules/bars
--#include rules/quiet

-- How often a waiter that is not first shows itself. Well under SILENT, to allow for a slow host.
local CHECK_IN = 2500
local QUIET_POLL = 500

-- The record that this call would have in the queue.
local function as_waiter(state)
  local request, known = state.request, own_waiter(state) or {}
  local tick = request.tick and (known.tick_is_open and known.tick or tick_of_call(state))
  return {
    call = request.call, who = request.who, mode = request.mode, slots = request.slots, revision = request.revision,
    arrival = request.arrival or known.arrival or digits(state.now_us),
    tick = tick, tick_is_open = tick and request.began and true,
  }
end

-- A call that may not wait only *contends*: it stands in the queue so that a quorum's servers agree
-- on who goes first. `status` does not show it.
local function stay_in_queue(state, waiter, retry_in, idle_at)
  local request = state.request
  waiter.due, waiter.contends = not idle_at and state.now + retry_in or nil, not request.queue or nil
  if request.kind ~= 'run' then
    waiter.token_digest = redis.sha1hex(request.token)
    waiter.queued = own_waiter(state) and own_waiter(state).queued or digits(state.now_us)
  end
  if waiter.tick_is_open then open_tick(state, waiter.tick) end
  enqueue(state, waiter, idle_at)
end

-- Whether what is in the way may be gone in a moment, with no job having run.
local function is_unsettled(state, first_hold, ahead)
  local request, just_now = state.request, state.now - math.max(OFFER, state.request.timeout)
  if has_room(state, request) then return ahead and ahead.contends end
  if not first_hold then return false end
  local _, mark = find_barring_mark(state)
  local hold = same_mode(state.lock, request) and first_hold or hold_of(state, outermost_lease(state, -1))
  return hold.phase == 'offered' or mark and mark.at > just_now
end

local function retry_interval(state, busy, ahead)
  local watch = watch_interval(state)
  if not ahead then
    local lapse = busy.hold and busy.hold.ends + 1 - state.now
    return math.min(watch, busy.quiet_for and math.min(busy.quiet_for, QUIET_POLL) or lapse or watch)
  end
  -- A newcomer may soon be first; with the first's interval it needs no wake-up to learn that.
  local interval = (own_waiter(state) or state.foreign) and CHECK_IN or watch
  if not has_room(state, ahead) then return interval end
  return math.min(interval, math.max(ahead.silent_at + 1 - state.now, 50))
end

-- The first waiter watches the lock, and says so in the key `watch`. While that lasts and the queue
-- stands still, the others have nothing to ask.
local function wait_in_line(state, waiter, ahead, busy)
  local request, watch_key = state.request, state.key_base .. 'watch'
  local rank = own_waiter(state) and call('ZRANK', state.queue_key, request.call)
  busy.retry_in, busy.arrival = retry_interval(state, busy, ahead), waiter.arrival
  busy.position = (ahead and (rank or call('ZCARD', state.queue_key)) or state.old and #state.old.waiters or 0) + 1
  if not ahead then write(state, 'SET', watch_key, '', 'PX', SILENT) end
  local may_idle = ahead and rank and request.queue and not busy.quiet_for and not has_room(state, ahead)
  local watched_for = may_idle and call('PTTL', watch_key) or 0
  if watched_for > 0 then busy.idle, busy.retry_in = true, math.min(busy.retry_in, watched_for + 1) end
  stay_in_queue(state, waiter, busy.retry_in, busy.idle and rank)
end

-- With `quiet_for`, it is not known to be busy, and the call waits whatever its patience.
local function answer_busy(state, waiter, ahead, quiet_for)
  local request = state.request
  local hold = state.lock.holders > 0 and hold_of(state, outermost_lease(state, 1)) or nil
  local old_waiter = state.old and state.old.waiters[1]
  local busy = {
    holders = state.lock.holders, hold = hold and describe_hold(hold, hold_ends(state, hold)),
    foreign = state.foreign and describe_foreign(state) or nil, ahead = (ahead or old_waiter or {}).who,
    quiet_for = quiet_for or hold and doubted_for(state, hold), unsettled = is_unsettled(state, hold, ahead) or nil,
  }
  if request.queue or request.quorum and busy.unsettled then wait_in_line(state, waiter, ahead, busy) else leave_queue(state) end
  return 'busy', busy
end
