-- Ends a process's own part in a hold, and records how its run ended.
--
-- request  the claim; outcome, exit_code; not_started (the command could not be started);
--          eviction (another lock of the job was evicted); may_restore (its lease still runs)
-- ARGV[4]  the output to keep, if ARGV[3] says so
-- replies  released; not_yours: evicted, gone, or doubted (restore, and release again); again (a success
--          whose tick this server can tell only with `began`)
--#include usual/release
--#include frame/script
--#include lock/grant
--#include lock/ending
--#include lock/foreign

-- On a quorum the servers that lack the hold count towards the majority, so they must know how it ended.
local function end_without_hold(state, request, has_failed)
  if state.foreign and foreign_value(state) == request.token then
    -- The server evicted the records and kept the key.
    delete_foreign(state)
  end
  if not request.pause_on_failure then return end
  if has_failed then
    pause_after(state, request.call, {
      who = request.who, outcome = request.outcome, exit_code = request.exit_code, evicted = request.eviction,
    })
  elseif request.quorum then
    lift_pause(state, request.call)
  end
end

return run_script(KEYS, ARGV, { call = 'string', token = 'string', outcome = 'string' }, function(state, request)
  local hold, member = find_membership(state)
  local receipt = not member and read_receipt(state, request.call)
  if receipt and (receipt.how == 'released' or receipt.how == 'cancelled') then return 'released' end
  -- The run's tick and revision were lost with its hold. One server of a quorum may never have had them.
  local may_be_lost = not (member or receipt) and request.guard ~= 0 and (state.quiet or not request.quorum)
  if may_be_lost and request.may_restore then return not_yours({ how = 'doubted' }) end

  local eviction = hold and hold.eviction or receipt and receipt.how == 'evicted' and receipt
  local succeeded = request.exit_code == 0 and not eviction
  if succeeded and request.until_success then
    local tick = hold and hold.tick or request.began and tick_of_call(state)
    if not tick then return 'again' end
    serve_tick(state, tick)
  end
  if request.not_started then take_back_marks(state, request.call) else make_marks_sure(state) end

  if member then
    if request.not_started and hold.call == request.call then put_member(state, hold, 'floor', false) end
    arm_pause(state, hold, member)
    end_member(state, hold, member_id(request), request.outcome, request.exit_code, ARGV[3] == 'bytes' and ARGV[4] or nil)
    end_hold_if_empty(state, hold)
  elseif not receipt then
    end_without_hold(state, request, not succeeded and request.outcome ~= 'released')
  end
  if request.quorum then leave_queue(state) end
  receipt = eviction and evicted_by(eviction) or { how = member and 'released' or 'gone' }
  write_receipt(state, request.call, receipt)
  if receipt.how == 'released' then return 'released' end
  return not_yours(receipt)
end)
