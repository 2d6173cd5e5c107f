// A stand-in for NVML, built on NVIDIA's own header. It has two cards. An empty file in its folder switches on each fault.
#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include <nvml.h>
#include <signal.h>
#include <string.h>
#include "stand-in.h"

enum { CARDS = 2, HOST_PIDS = 1000000 };
static const unsigned long long GIB = 1ull << 30;

struct nvmlDevice_st {
  int index, is_instance;
  uint64_t read_ns, busy_ns[CONTEXTS];
  unsigned percent[CONTEXTS];
};
static struct nvmlDevice_st cards[CARDS] = {{0}, {1}}, instance = {0, 1};
static State *state;

static int is(const char *fault) { return access(path_of(fault), F_OK) == 0; }
static int is_split(nvmlDevice_t device) { return device->index == 0 && is("mig"); }
static int is_on(nvmlDevice_t device, int at) {
  return state->contexts[at].card == device->index && kill(state->contexts[at].pid, 0) == 0;
}
#define CHECK                                   \
  while (is("hang")) usleep(20000);             \
  if (is("crash")) raise(SIGSEGV);              \
  if (is("lost")) return NVML_ERROR_GPU_IS_LOST

nvmlReturn_t nvmlInit_v2(void) {
  CHECK;
  state = open_state();
  return is("no-driver") ? NVML_ERROR_DRIVER_NOT_LOADED : NVML_SUCCESS;
}

const char *nvmlErrorString(nvmlReturn_t result) {
  return result == NVML_ERROR_DRIVER_NOT_LOADED ? "Driver Not Loaded" : "Unknown Error";
}

nvmlReturn_t nvmlDeviceGetCount_v2(unsigned int *count) { return *count = CARDS, NVML_SUCCESS; }

nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned int index, nvmlDevice_t *device) {
  if (index == 0 && is("cgroup")) return NVML_ERROR_NO_PERMISSION;
  return *device = &cards[index], NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMigMode(nvmlDevice_t device, unsigned int *current, unsigned int *pending) {
  if (!is_split(device)) return NVML_ERROR_NOT_SUPPORTED;
  return *current = *pending = NVML_DEVICE_MIG_ENABLE, NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMaxMigDeviceCount(nvmlDevice_t device, unsigned int *count) { return *count = 7, NVML_SUCCESS; }

nvmlReturn_t nvmlDeviceGetMigDeviceHandleByIndex(nvmlDevice_t device, unsigned int index, nvmlDevice_t *found) {
  return index == 2 ? (*found = &instance, NVML_SUCCESS) : NVML_ERROR_NOT_FOUND;
}

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char *uuid, unsigned int length) {
  if (length < NVML_DEVICE_UUID_V2_BUFFER_SIZE) return NVML_ERROR_INSUFFICIENT_SIZE;
  snprintf(uuid, length, "%s-%d000aaaa-0000", device->is_instance ? "MIG" : "GPU", device->index);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char *name, unsigned int length) {
  if (length < NVML_DEVICE_NAME_V2_BUFFER_SIZE) return NVML_ERROR_INSUFFICIENT_SIZE;
  return strcpy(name, "Stand-in 40GB"), NVML_SUCCESS;
}

static unsigned busy_percent(nvmlDevice_t device) {
  unsigned total = 0;
  for (int at = 0; at < state->count; at++) total += device->percent[at];
  return total < 100 ? total : 100;
}

// Its sample period is the time since the last call.
nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t device, nvmlUtilization_t *use) {
  CHECK;
  if (is_split(device)) return NVML_ERROR_NOT_SUPPORTED;
  uint64_t now = now_ns();
  for (int at = 0; at < state->count; at++) {
    Context context = state->contexts[at];
    uint64_t busy = context.busy_ns - (context.until_ns > now ? context.until_ns - now : 0);
    int counts = device->read_ns > 0 && context.card == device->index && busy > device->busy_ns[at];
    device->percent[at] = counts ? 0.5 + 100.0 * (busy - device->busy_ns[at]) / (now - device->read_ns) : 0;
    device->busy_ns[at] = busy;
  }
  device->read_ns = now;
  *use = (nvmlUtilization_t){.gpu = busy_percent(device), .memory = 7};
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t device, nvmlMemory_t *memory) {
  CHECK;
  unsigned long long used = GIB / 2;
  for (int at = 0; at < state->count; at++) used += is_on(device, at) ? state->contexts[at].bytes : 0;
  *memory = (nvmlMemory_t){.total = 40 * GIB, .free = 40 * GIB - used, .used = used};
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t device, unsigned int *milliwatts) {
  CHECK;
  return *milliwatts = 50000 + 2500 * busy_percent(device), NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetEnforcedPowerLimit(nvmlDevice_t device, unsigned int *milliwatts) {
  return *milliwatts = 300000, NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetCurrentClocksEventReasons(nvmlDevice_t device, unsigned long long *reasons) {
  return *reasons = is("hot") ? nvmlClocksEventReasonSwThermalSlowdown : nvmlClocksEventReasonGpuIdle, NVML_SUCCESS;
}

static unsigned pid_of(int at) { return state->contexts[at].pid + (is("host-pids") ? HOST_PIDS : 0); }

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v2(nvmlDevice_t device, unsigned int *count, nvmlProcessInfo_v2_t *rows) {
  CHECK;
  if (is_split(device) && !device->is_instance) return NVML_ERROR_NO_PERMISSION;
  unsigned room = *count;
  *count = 0;
  for (int at = 0; at < state->count; at++) {
    if (!is_on(device, at)) continue;
    unsigned long long bytes = is("no-sizes") ? NVML_VALUE_NOT_AVAILABLE : state->contexts[at].bytes;
    if (*count < room) rows[*count] = (nvmlProcessInfo_v2_t){pid_of(at), bytes, 0xffffffff, 0xffffffff};
    ++*count;
  }
  return *count > room ? NVML_ERROR_INSUFFICIENT_SIZE : NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetProcessUtilization(nvmlDevice_t device, nvmlProcessUtilizationSample_t *rows, unsigned int *count,
                                             unsigned long long since) {
  CHECK;
  if (is_split(device) || is("no-samples")) return NVML_ERROR_NOT_SUPPORTED;
  if (since / 1000000 + 10 < (unsigned long long)time(NULL)) return NVML_ERROR_INVALID_ARGUMENT;
  *count = 0;
  for (int at = 0; at < state->count; at++) {
    if (!is_on(device, at) || device->percent[at] == 0) continue;
    rows[(*count)++] = (nvmlProcessUtilizationSample_t){.pid = pid_of(at), .timeStamp = since + 1, .smUtil = device->percent[at], .memUtil = 7};
  }
  return *count > 0 ? NVML_SUCCESS : NVML_ERROR_NOT_FOUND;
}
