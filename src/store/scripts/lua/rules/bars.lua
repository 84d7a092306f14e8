-- What turns a call away, however long it would wait.
--#include record/timetable
--#include rules/pauses
--#include rules/revisions

-- Returns the reply's kind and the mark, if one applies to this call.
local function find_barring_mark(state)
  local served = state.request.tick and find_served(state)
  if served then return 'served', served end
  return 'superseded', state.request.revision and find_newer_revision(state)
end

local function describe_mark(state, mark)
  local fields = { who = mark.who, at = mark.at, revision = mark.number, unsure = mark.unsure }
  if mark.tick then describe_served(state, mark, fields) end
  return fields
end

-- Returns the reply, if there is a bar. While the lock is held, an unsure mark may yet be taken back.
local function find_bar(state, gives_up)
  local rule = state.request.tick
  local out_of_step = rule and find_out_of_step(state)
  if out_of_step then return 'out_of_step', out_of_step end
  local is, mark = find_barring_mark(state)
  if mark and not (mark.unsure and state.lock.holders > 0) then return is, describe_mark(state, mark) end
  if is_barred_by_pause(state) then return 'paused', { pauses = state.lock.pauses } end
  local failures = state.request.attempts and failures_of_tick(state)
  if failures and failures >= state.request.attempts then return 'spent', { failures = failures } end
  if rule and gives_up then return find_overrun(state) end
end
