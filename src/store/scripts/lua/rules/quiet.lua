-- The quiet: after a loss, nothing new is granted until holders have had the chance to take theirs back.
--
-- request  guard (--restart-guard: 0 for no quiet, nil for the default); default_lease; notes (what
--          this host remembers: `epochs`, each with its id and a time; the lock's `fence`; a `floor` for all)
--#include rules/epoch
--#include lock/holds

local SHORTEST_LEASE = 30000

-- How long a holder that is cut off may go on. A plain acquire's lease says nothing about processes.
local function longest_lease(request)
  return math.max(request.kind ~= 'plain' and request.ttl or 0, request.default_lease)
end

-- When the quiet of an epoch ends for this call.
local function quiet_end(state, epoch)
  local guard = state.request.guard
  if guard and epoch.restarted then return (process_start(state) or epoch.born) + guard end
  local reclaimed, stopped = epoch.seen + RECLAIM, epoch.born + longest_lease(state.request) + RECLAIM
  local ends = epoch.past and math.max(reclaimed, stopped) or math.min(reclaimed, epoch.born + SHORTEST_LEASE + RECLAIM)
  return guard and math.max(ends, (process_start(state) or 0) + guard) or ends
end

-- Compares the server with what the calling host remembers of it.
local function weigh_notes(state, epoch, registry)
  local lock, notes = state.lock, state.request.notes or {}
  local noted = notes.epochs and notes.epochs[registry.number]
  -- Behind a proxy, the note may be of another server. One that was whole back then is not to blame.
  if noted and noted.id ~= epoch.id and (noted.at < epoch.created or noted.at > state.now) then
    show_past(state, epoch)
    report_loss(state, epoch, 'everything', noted.at)
  end
  -- One server of a quorum may simply have missed a grant.
  local is_behind = notes.fence and lock.fence ~= '0' and tonumber(lock.fence) < tonumber(notes.fence)
  if is_behind and epoch.past and not state.request.quorum then report_loss(state, epoch, 'writes', notes.fence / 1000) end
end

local function knows_epoch(request, epoch)
  local number, id = string.match(epoch or '', '^(%d+):(%x+)$')
  local epochs = request.notes and request.notes.epochs
  return not (epochs and id) or epochs[number] and epochs[number].id == id
end

-- A full server may evict the registry. A lock that is held must be in the next one, or its own
-- eviction would go unnoticed.
local function is_unlisted(state)
  local number = state.lock.holders > 0 and string.match(state.lock.epoch or '', '^%d+')
  return number and not redis.pcall('ZSCORE', registry_key(prefix_of(state), number), name_of(state))
end

-- Sets `state.quiet`. A lock that this server has stamped has lost nothing since, so once the
-- longest quiet is over, it needs no look at the registry.
local function notice_loss(state, script_was_unknown)
  local lock, request, now = state.lock, state.request, state.now
  local server = server_fact(state, 'replication', 'master_replid')
  local longest = request.guard == 0 and 0 or math.max(longest_lease(request) + RECLAIM, request.guard or 0)
  local is_settled = server and lock.server == server and now >= lock.born + longest
  if is_unlisted(state) then
    lock.visit, state.changed = nil, true
  elseif is_settled and knows_epoch(request, lock.epoch) then
    return
  end

  local registry, epoch = registry_of(state), present_epoch(state, script_was_unknown)
  state.epoch = epoch
  weigh_notes(state, epoch, registry)
  if state.is_new and (tonumber(call('ZSCORE', registry.key, name_of(state)) or 0) > now) then
    lock.lost_at, state.changed = now, true
    report_loss(state, epoch, 'lock', now)
  end
  lock.lost_at = lock.lost_at and math.min(lock.lost_at, now)

  local stamp = registry.number and registry.number .. ':' .. epoch.id
  local born = math.max(epoch.born, epoch.past and epoch.seen - SHORTEST_LEASE or 0, lock.lost_at or 0)
  if is_settled then born = lock.born end
  if lock.server ~= server or lock.epoch ~= stamp or lock.born ~= born then
    -- After a move to another node, that one's registry must list it.
    lock.visit = nil
    lock.server, lock.epoch, lock.born, state.changed = server, stamp, born, state.changed or not (state.is_new or state.old)
  end
  if request.guard == 0 or is_settled then return end
  local ends = math.max(quiet_end(state, epoch), lock.lost_at and lock.lost_at + longest_lease(request) + RECLAIM or 0)
  if ends > now then state.quiet = { since = math.max(epoch.seen, lock.lost_at or 0), ends = ends } end
end

-- How much longer nothing new is granted, or nil.
local function quiet_remaining(state)
  return state.quiet and state.quiet.ends - state.now
end

-- How much longer a hold that is missing may yet be taken back by a holder that reaches the server.
local function reclaimable_for(state)
  local remaining = state.quiet and math.min(state.quiet.since + RECLAIM, state.quiet.ends) - state.now
  return remaining and remaining > 0 and remaining or nil
end

-- How much longer a hold whose lease seems to have lapsed is spared, or nil.
local function spared_for(state, hold)
  local is_spared = hold.spared_until and hold.spared_from < state.now and hold.spared_until >= state.now
  return is_spared and hold.spared_until + 1 - state.now or nil
end

-- How much longer it is open whether this hold stands. It may have come back from an old snapshot,
-- after its release and while its successor still runs. Or its lease has been spared.
local function doubted_for(state, hold)
  if state.quiet and (hold.renewed or hold.at) < state.quiet.since then return quiet_remaining(state) end
  return spared_for(state, hold)
end

-- A living process has shown that the hold stands.
local function vouch_for(state, hold)
  hold.renewed, hold.spared_from, hold.spared_until = state.now, nil, nil
end
