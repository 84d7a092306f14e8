-- The frame of every script: load, expire, decide, commit.
--
-- KEYS  lock, state, leases, then (except in renew) queue, waiters and the call's receipt
-- ARGV  the JSON request, as requests.rs writes it; then the values that `Invocation` lists
-- reply one JSON object: `is` names its kind, as replies.rs reads it
--#include frame/load
--#include frame/info
--#include lock/leases
--#include rules/quiet
--#include lock/wake
--#include frame/commit

-- These replies are true even if nothing is written.
local MERE_ANSWERS = {
  busy = true, nested = true, mismatch = true, paused = true, served = true, superseded = true, spent = true,
  out_of_step = true, not_yours = true, running = true, in_use = true, gate = true, done = true, again = true,
}

-- `types` names the fields that the script cannot do without.
local function check_request(request, types)
  for field, wanted in pairs(types) do
    if type(request[field]) ~= wanted then
      error({ refusal = redis.error_reply('BADREQUEST ' .. field .. ' is no ' .. wanted) })
    end
  end
end

local function reply(state, is, fields)
  fields = fields or {}
  fields.is, fields.now, fields.server = is, digits(state.now_us), state.request.quorum and server_identity(state)
  fields.epoch = state.lock and not state.old and state.lock.epoch or nil
  return cjson.encode(fields)
end

-- Ends the script if its write would stop the job of an older release.
local function require_convertible(state)
  if state.old and state.old.process then error({ refusal = reply(state, 'left_alone', { who = state.old.process }) }) end
end

-- Runs `body`, and turns what it raises into a reply.
local function guard(state, types, body)
  local ok, result = pcall(function()
    check_request(state.request, types)
    return body(state, state.request)
  end)
  if ok then return result end
  if type(result) ~= 'table' then return reply(state, 'damaged', { what = result }) end
  if result.format and state.only_reads then return reply(state, 'newer_format', { format = result.format }) end
  return result.refusal or result
end

-- A reader that cannot declare its keys has them among its arguments.
local function state_of_call(keys, arguments)
  local clock = redis.call('TIME')
  return new_state(arguments[3] == 'keys' and { unpack(arguments, 4) } or keys, cjson.decode(arguments[1]), clock[1] * 1000000 + clock[2])
end

local function run_guarded(keys, arguments, types, body)
  return guard(state_of_call(keys, arguments), types, body)
end

-- For a script that commits nothing. It sees what has lapsed as the next one to write would.
local function load_to_read(state)
  state.only_reads = true
  load_lock(state)
  mend_leases(state)
  expire(state)
end

-- That sign of a restart comes once, so it must outlast a script that commits nothing.
local function keep_sign_of_restart(state)
  if server_fact(state, 'replication', 'master_replid') or not stored_epoch(registry_of(state)).id then return end
  store_epoch(registry_of(state), present_epoch(state, true))
end

-- `decide` gets the state and the request, writes nothing, and returns the reply's kind and fields.
local function run_script(keys, arguments, types, decide)
  local state, script_was_unknown = state_of_call(keys, arguments), arguments[2] == 'acquire was unknown'
  local result = guard(state, types, function(_, request)
    require_primary(state)
    load_lock(state)
    state.admitting = state.lock.holders > 0 and mode_name(state.lock)
    mend_leases(state)
    notice_loss(state, script_was_unknown)
    spare_unwatched_leases(state)
    expire(state)
    local is, fields = decide(state, request)
    local text = reply(state, is, fields)
    -- A pipeline of an older release is spared for as long as that costs nothing.
    local is_old_and_in_use = state.old and (state.old.process or state.lock.holders > 0 and is ~= 'gate')
    if is_old_and_in_use and MERE_ANSWERS[is] then
      test_server(state)
    else
      require_convertible(state)
      if state.queue_key then wake_waiters(state) end
      commit(state)
    end
    return text
  end)
  if script_was_unknown then pcall(keep_sign_of_restart, state) end
  return result
end
