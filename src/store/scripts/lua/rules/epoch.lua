-- An epoch is a time in which the server has forgotten nothing. The registry holds the present one:
--
-- id, created   of the registry itself, which hosts keep in their notes
-- server, run   the replication id and the process that it belongs to
-- seen, born    when a script first noticed it, and by when at the latest it had begun
-- past          something shows that holders may be left from before
-- restarted     it began with the process
-- loss, cleared the last loss that was proved, and when `init` last acknowledged those
--#include frame/info
--#include frame/registry
--#include record/log

local function was_promoted(state)
  return string.find(server_fact(state, 'replication', 'master_replid2') or '', '[^0]') ~= nil
end

-- The uptime is a difference of whole seconds, so this is up to a second late.
local function process_start(state)
  local uptime = tonumber(server_fact(state, 'server', 'uptime_in_seconds') or '')
  return uptime and math.min(state.now, (math.floor(state.now / 1000) - uptime + 1) * 1000)
end

-- Whether it can have lost nothing since its process started.
local function is_untouched(state)
  local has_flushed = server_fact(state, 'commandstats', 'cmdstat_flush%l+') or server_fact(state, 'commandstats', 'cmdstat_swapdb')
  return not has_flushed and not was_promoted(state) and server_fact(state, 'stats', 'evicted_keys') == '0'
end

local function begin_epoch(state, epoch, past)
  local started, run = process_start(state), server_fact(state, 'server', 'run_id')
  local is_untouched = is_untouched(state)
  epoch.seen, epoch.born, epoch.past = state.now, is_untouched and started or state.now, past or nil
  epoch.restarted = (not started or is_untouched or epoch.run and run ~= epoch.run and not was_promoted(state)) or nil
  epoch.server, epoch.run = server_fact(state, 'replication', 'master_replid') or epoch.server, run or epoch.run
  state.new_epoch = epoch
  return epoch
end

-- Without INFO, the only sign of a new process is that it did not know the script.
local function present_epoch(state, script_was_unknown)
  local epoch, server = stored_epoch(registry_of(state)), server_fact(state, 'replication', 'master_replid')
  if not epoch.id then
    epoch.id = string.sub(redis.sha1hex(digits(state.now_us) .. (state.request.call or '')), 1, 12)
    epoch.created = begin_epoch(state, epoch).born
  elseif not (server and epoch.server) and script_was_unknown then
    -- The first callers of a new server all send the script, and nothing has been granted yet.
    begin_epoch(state, epoch, epoch.past or state.now >= epoch.seen + RECLAIM)
  elseif server and server ~= epoch.server then
    -- The id also changes when the first replica attaches, and when the last has long been gone.
    local run = server_fact(state, 'server', 'run_id')
    if epoch.server and (run ~= epoch.run or was_promoted(state)) then begin_epoch(state, epoch, true) end
    epoch.server, epoch.run, state.new_epoch = server, run, epoch
  end
  if epoch.seen > state.now then
    epoch.seen, epoch.born, state.new_epoch = state.now, math.min(epoch.born, state.now), epoch
  end
  return epoch
end

local function show_past(state, epoch)
  epoch.past, state.new_epoch = true, epoch
end

-- `what` is missing, though it was there at `known_at`. Each epoch's loss is told once.
local function report_loss(state, epoch, what, known_at)
  local is_told = epoch.loss and epoch.loss.at >= epoch.seen
  if what ~= 'lock' and (is_told or known_at < (epoch.cleared or 0)) then return end
  epoch.loss, state.new_epoch = { at = state.now, what = what, lock = name_of(state) }, epoch
  record_event(state, { kind = 'loss', id = epoch.id .. '-' .. state.now, what = what })
end
