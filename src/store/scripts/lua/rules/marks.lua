-- Marks: what a grant leaves behind to turn later calls away. `served` has a tick, `revision` a number.
--
-- A mark names its call, so that a call which runs nothing can take it back, and keeps the mark
-- `before` it. It is `unsure` until its call knows that the grant counts.
--#include rules/series

local function mark_names(state)
  local names = { 'revision' }
  for _, series in ipairs(all_series(state)) do names[#names + 1] = marks_name(series) end
  return names
end

local function marks_of_others(state, name)
  local marks, mark = {}, state.lock[name]
  while mark do
    if mark.call ~= state.request.call then marks[#marks + 1] = mark end
    mark = mark.before
  end
  return marks
end

-- Of the marks that other calls left and that `applies` to this one, a sure one if there is any.
local function find_mark(state, name, applies)
  local found
  for _, mark in ipairs(marks_of_others(state, name)) do
    if applies(mark) and (not found or found.unsure and not mark.unsure) then found = mark end
  end
  return found
end

local function place_mark(state, name, mark)
  local request, top = state.request, state.lock[name]
  local is_own = top and top.call == request.call and top.round == (request.round or top.round)
  if is_own and not top.unsure then return end
  local last, surest = marks_of_others(state, name)[1], find_mark(state, name, function() return true end)
  if surest then surest.before = nil end
  if last ~= surest then last.before = surest end
  mark.call, mark.round, mark.who, mark.at, mark.before = request.call, request.round, request.who, state.now, last
  state.lock[name], state.changed = mark, true
  state.wake_all = state.wake_all or not mark.unsure
end

local function make_marks_sure(state)
  for _, name in ipairs(mark_names(state)) do
    local mark = state.lock[name]
    if mark and mark.unsure and mark.call == state.request.call then
      mark.unsure, state.changed, state.wake_all = nil, true, true
    end
  end
end

-- With a round, only what that round or an earlier one left: an undo may arrive after a later round has won.
local function take_back_marks(state, call_id, round)
  for _, name in ipairs(mark_names(state)) do
    local owner, field = state.lock, name
    while owner[field] do
      local mark = owner[field]
      if mark.call == call_id and (not round or (mark.round or math.huge) <= round) then
        owner[field], state.changed = mark.before, true
      else
        owner, field = mark, 'before'
      end
    end
  end
end
