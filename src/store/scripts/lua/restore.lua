-- Puts a valid hold, with its fence, on a server that lacks it: one that has lost it, or one of a
-- quorum whose majority has just confirmed the hold. For a plain acquire, a process asks this all
-- the time, with what is `left` of the lease by its own clock.
--
-- request  the claim; record and member_kind, as a grant gave them; confirmed; left
-- replies  granted, not_yours; again (a plain hold's request is not timely)
--#include frame/script
--#include lock/grant
--#include lock/foreign

-- A plain hold's lease is set right only if it is this much too short, which no delay explains.
local CLOCK_JUMP = 1000

local function conflicts(valid, other)
  return capacity(valid) == 1 or not same_mode(other, valid) or valid.slot and other.slot == valid.slot
end

-- A valid hold outranks offers, which cannot win, and older holds whose end this server missed or forgot.
local function clear_the_way(state, valid)
  for _, other in ipairs(all_holds(state)) do
    local is_outranked = other.phase == 'offered' or tonumber(other.fence) < tonumber(valid.fence)
    if is_outranked and (other.token == valid.token or conflicts(valid, other)) then
      other.recorded = true
      end_hold(state, other)
    end
  end
end

local function drop_offer(state, hold)
  if hold and hold.phase == 'offered' then end_hold(state, hold) end
end

local function is_blocked(state, valid)
  if read_hold(state, valid.token) or not has_room(state, valid) then return true end
  return valid.slot and state.lock.holders > 0 and string.sub(state.lock.taken, valid.slot + 1, valid.slot + 1) ~= '0'
end

-- The server may have evicted the record and kept the key.
local function is_own_key(state, valid)
  local value = foreign_value(state) or ''
  return value == valid.token or valid.mode ~= 'exclusive' and string.find(value, '^' .. valid.mode .. ':%d+$')
end

local function put_back(state, valid)
  -- No later grant can have been confirmed while an exclusive hold is valid.
  if capacity(valid) == 1 and tonumber(state.lock.confirmed or 0) > tonumber(valid.fence) then return nil end
  if state.foreign and is_own_key(state, valid) then state.foreign = false end
  if is_blocked(state, valid) then clear_the_way(state, valid) end
  if is_blocked(state, valid) then return nil end
  -- `at` may be from a clock that is ahead of this one, and so may the tick.
  valid.at, valid.age, valid.tick = math.min(valid.at, state.now - valid.age), nil, nil
  valid.phase = valid.phase == 'released' and 'released' or 'held'
  open_hold(state, valid)
  forget_earlier_end(state, valid)
  return valid
end

-- Whether the hold can be missing because it was lost, and not because it has ended. A process
-- that is there to ask knows that it has not. One that only looks after a plain hold does not.
local function may_be_lost(state, request, valid, hold)
  if request.guard == 0 or request.left == 0 then return false end
  if tonumber(state.lock.fence) < tonumber(valid.fence) or hold and hold.restored then return true end
  return state.quiet and (request.member_kind ~= 'plain' or (state.lock.reclaimed or 0) >= state.quiet.since)
end

local function was_released(state, valid)
  local released = valid.kind ~= 'run' and read_tombstone(state, 'released', redis.sha1hex(valid.token))
  return released and tonumber(released.at) >= math.min(valid.at, state.now - valid.age) * 1000
end

-- When a plain hold's lease ends by the asker's clock, if that can be told, and when it counts as set.
local function true_end(state, left, member, known)
  if tonumber(member.touched) <= tonumber(known.touched) then return state.now + left, known.touched end
  -- `renew` has set it since the last look. If a jump came after that, the lease is short by as much.
  local now_before_jump = (known.lapsed or known.ends) - left
  if left == 0 or member.touched / 1000 > now_before_jump + CLOCK_JUMP then return nil end
  return (member.lapsed or member.ends) + state.now - now_before_jump, digits(state.now_us)
end

-- Only a jump of the clock or an old snapshot makes the lease shorter than it was known to be. The
-- servers of a quorum have different clocks, and the others make up for one.
local function look_after(state, request, hold, known)
  local member, ends, touched = hold.members.plain, nil, nil
  if not request.quorum then ends, touched = true_end(state, request.left, member, known) end
  if ends and (member.lapsed or member.ends) < ends - CLOCK_JUMP then
    if not is_timely(state) then return 'again' end
    member.ends, member.lapsed, member.touched = ends, nil, touched
  end
  if not member.lapsed then vouch_for(state, hold) end
  put_member(state, hold, 'plain', member)
  return 'granted', { hold = hold, ends = member.lapsed or member.ends, kind = 'plain' }
end

-- A lease that this server saw lapse was no failure if it is this one, or if the lock has since been
-- free. A hold that may pass a pause does not show that.
local function drop_false_lapses(state, hold, id)
  local was_free = capacity(hold) == 1 and not hold.despite_pause
  drop_pauses(state, function(pause)
    local failure = pause.failure
    return failure and failure.outcome == 'expired'
      and (pause.id == pause_id(hold, id) or was_free and tonumber(failure.fence or 0) < tonumber(hold.fence))
  end)
end

return run_script(KEYS, ARGV, { call = 'string', record = 'string', member_kind = 'string' }, function(state, request)
  local valid = cjson.decode(request.record)
  local hold, age = read_hold(state, valid.token), valid.age
  local is_there = hold and hold.fence == valid.fence and hold.phase ~= 'offered'
  if request.left and is_there and hold.members.plain then return look_after(state, request, hold, valid.members.plain) end

  if read_receipt(state, request.call) then return not_yours() end
  if not request.confirmed then
    if not may_be_lost(state, request, valid, hold) then return not_yours() end
    if request.member_kind ~= 'join' and was_released(state, valid) then return not_yours({ how = 'released' }) end
  end
  local fenced = read_tombstone(state, 'fenced', valid.fence)
  if fenced and fenced.how == 'evicted' then return not_yours(fenced) end
  if request.member_kind == 'plain' and not is_timely(state, shortens_lease_of(state, hold, request.ttl)) then return 'again' end

  raise_fence(state, valid.fence)
  -- A step that came here before its hold was offered one of its own, which its release would end instead.
  if request.member_kind == 'join' then drop_offer(state, read_hold(state, request.token)) end
  if not is_there then hold = put_back(state, valid) end
  if not hold or hold.phase == 'evicted' or hold.phase == 'released' and request.member_kind ~= 'join' then return not_yours() end
  if request.confirmed then
    drop_false_lapses(state, hold, member_id(request))
  elseif not is_there then
    hold.restored, state.lock.reclaimed = true, state.now
    -- Other holders may be cut off. But one server of a quorum may never have had the hold.
    local epoch = state.epoch or present_epoch(state)
    if not request.quorum or age > state.now - epoch.born then show_past(state, epoch) end
    if not request.quorum then report_loss(state, epoch, 'hold', state.now) end
  end
  vouch_for(state, hold)
  request.ttl = request.left or request.ttl
  return 'granted', grant(state, hold, request.member_kind)
end)
