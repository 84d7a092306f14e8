-- The end of a member's part in a hold, and what follows from how it ended.
--#include lock/leases

-- `outcome` is exited (with an exit code), timed_out, evicted, expired or released. A release by token
-- may have `stated` how the work went.
local function end_member(state, hold, id, outcome, exit_code, output)
  local member = read_member(state, hold, id)
  local has_failed = exit_code ~= 0
  if outcome == 'released' then has_failed = (state.request.stated or 'success') ~= 'success' end
  put_member(state, hold, id, false)
  if pauses_on_failure(hold, member) then
    if has_failed then
      pause_after(state, pause_id(hold, id), failure_of(state, hold, member, outcome, exit_code))
    elseif state.request.quorum then
      -- A server that this does not reach will see the lease lapse.
      lift_pause(state, pause_id(hold, id))
    end
  end
  if member.kind == 'join' then
    record_step(state, hold, id, member, outcome, exit_code, output)
  elseif not has_member(hold, OWNERS) then
    record_run(state, hold, outcome, exit_code, nil, output)
  end
end
