-- Cron ticks. A tick is a time: a due time by the host's clock (--schedule), a whole number of periods
-- after the first one (--every), or when a window opened (--once-within). `request.tick` is the call's rule.
--#include rules/marks

-- Lets a waiter that was frozen still learn that its tick was served.
local TICK_MEMORY = 24 * 3600 * 1000
-- How far a host's due time may lie ahead of this server's clock.
local MOST_LEAD = 300000
-- Ticks of two schedules that lie this close are one.
local SAME_TIME = 60000

-- Only `began`, which the client has worked out from an earlier reply, is safe to store: a request
-- cannot tell how long it was on its way.
local function call_began(state)
  return math.min(state.request.began or math.huge, state.now - state.request.waited)
end

-- No tick of this call's series can lie so far ahead.
local function horizon(state)
  local rule = state.request.tick
  return state.now + (rule.due and MOST_LEAD + 1 or rule.window or rule.period / 2)
end

-- After the server's clock was set back, every call would be skipped until it caught up.
local function forget_future_ticks(state)
  local series = series_of_call(state)
  local served = state.lock[marks_name(series)]
  if math.max(series.tick or 0, series.covered or 0, served and served.tick or 0) >= horizon(state) then
    series.tick, series.failed, series.covered, series.since, series.next = nil, nil, nil, nil, nil
    state.lock[marks_name(series)], state.changed = nil, true
  end
end

-- The latest mark that this command left under another schedule, of those that `applies`; a sure one
-- if there is any. A mark of 0.2.0 names only the program.
local function find_mark_of_command(state, applies)
  local request, own, found = state.request, series_of_call(state), nil
  for _, series in ipairs(all_series(state)) do
    local mark = series ~= own and find_mark(state, marks_name(series), function(mark)
      local is_same_command = mark.command == request.tick.command or not mark.command and mark.who.program == request.who.program
      return is_same_command and mark.tick <= state.now + MOST_LEAD + request.tick.period / 2 and applies(mark, series)
    end)
    local is_better = mark and (not found or found.unsure and not mark.unsure or found.unsure == mark.unsure and mark.tick > found.tick)
    if is_better then found = mark end
  end
  return found
end

-- A call belongs to the tick that it is up to three quarters of a period late for. A crontab may fire
-- right at that limit, so calls that come together share a tick, and one a period later has the next.
local function count_periods(period, since_tick, since_its_first_call)
  local count = math.floor(since_tick / period + 1 / 4)
  if since_its_first_call > -period / 12 and since_its_first_call < period / 8 then return 0 end
  if count == 0 and since_its_first_call >= period * 11 / 12 and since_tick >= period * 2 / 3 then return 1 end
  return count
end

local function tick_of_call(state)
  local rule, series, began = state.request.tick, series_of_call(state), call_began(state)
  if rule.due then return rule.due end
  if rule.window then return series.tick and math.abs(series.tick - began) < rule.window and series.tick or began end
  local last = series.tick and series or find_mark_of_command(state, function() return true end) or { tick = began }
  return last.tick + rule.period * count_periods(rule.period, began - last.tick, began - (last.opened or last.tick))
end

local function open_tick(state, tick)
  local rule, series = state.request.tick, series_of_call(state)
  watch_series(state, tick)
  if tick > (series.tick or 0) then
    series.tick, series.opened, state.changed = tick, call_began(state), true
  end
  keep_until(state, tick + rule.period + TICK_MEMORY)
end

-- Ties a hold to this call's tick.
local function give_tick(state, hold)
  hold.tick, hold.series, hold.due = hold.tick or tick_of_call(state), series_of_call(state).key, state.request.tick.due
end

-- A run for any later tick than this stands for the call's.
local function last_tick_before_call(state)
  local window = state.request.tick.window
  return window and call_began(state) - window or tick_of_call(state) - 1
end

-- While a command's schedule changes host by host, a run by one stands for the other's next tick too,
-- if that is near. But a host that has both has them as two lines.
local function find_served_by_other_schedule(state)
  local request, rule, tick = state.request, state.request.tick, tick_of_call(state)
  return find_mark_of_command(state, function(mark, series)
    local reach = math.min(rule.window or rule.period * 3 / 4, (mark.period or rule.period) * 3 / 4)
    local is_second_line = rule.due and series.cron and mark.who.host == request.who.host
    return mark.tick > tick - (is_second_line and 1 or reach)
  end)
end

-- The mark of a run for this call's tick or a later one.
local function find_served(state)
  forget_future_ticks(state)
  local too_early = last_tick_before_call(state)
  local own = find_mark(state, marks_name(series_of_call(state)), function(mark) return mark.tick > too_early end)
  if own and not own.unsure then return own end
  local other = find_served_by_other_schedule(state)
  return other and not (other.unsure and own) and other or own
end

-- What a skipped call learns of the run, beyond what any mark tells.
local function describe_served(state, mark, fields)
  local due = state.request.tick.due
  fields.run = mark.ended and { ended = mark.ended } or state.lock.holders > 0 and mark.command and 'running' or nil
  fields.is_displacing = due and mark.tick < due - SAME_TIME or nil
end

-- How many runs have failed for this call's tick or a later one, or nil.
local function failures_of_tick(state)
  local failed = series_of_call(state).failed
  return failed and failed.tick > last_tick_before_call(state) and failed.tick < horizon(state) and failed.runs or nil
end

local function serve_tick(state, tick, unsure)
  forget_future_ticks(state)
  open_tick(state, tick)
  local rule, name = state.request.tick, marks_name(series_of_call(state))
  if find_mark(state, name, function(mark) return mark.tick >= tick and not mark.unsure end) then return end
  place_mark(state, name, { tick = tick, unsure = unsure, command = rule.command, period = rule.period })
  keep_until(state, state.now + TICK_MEMORY)
end

-- Why this host may serve no tick, if it is so: its clock, or a zone that it was not told to use.
local function find_out_of_step(state)
  local rule = state.request.tick
  if not rule.due then return nil end
  if rule.due >= horizon(state) then return { by = 'clock', ahead = rule.due - state.now } end
  for _, series in ipairs(not rule.is_zone_given and state.lock.series or {}) do
    if series.id == rule.id and series.since and series.ends >= state.now then
      return not has_same_due_times(series, rule) and { by = 'zone', cron = rule.cron, own = rule.tz, recorded = series.tz } or nil
    end
  end
end
