-- What one server knows of a lock's pauses, for the client to weigh against the other servers.
--#include lock/leases

-- `running` has the ids of the pauses that present members would cause: those have not failed.
local function describe_gate(state)
  local running = {}
  for _, lease in ipairs(state.request.quorum and state.lock.armed and all_leases(state) or {}) do
    local hold = hold_of(state, lease)
    if pauses_on_failure(hold, read_member(state, hold, lease.id)) then running[#running + 1] = pause_id(hold, lease.id) end
  end
  local lifted = state.request.quorum and lifted_ids(state) or {}
  return { pauses = state.lock.pauses, lifted = lifted[1] and lifted, running = running[1] and running }
end
