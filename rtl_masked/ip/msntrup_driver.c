/* SPDX-License-Identifier: Apache-2.0 */
#include "msntrup_driver.h"

#include <string.h>

#include "msntrup_known_answers.h"

#define FIELD(word, name) (((word) & MSNTRUP_##name##_MASK) >> MSNTRUP_##name##_LSB)

enum {
  MAX_KEY_SHARE_BYTES = 960, /* of sntrup1277, as are the next two */
  MAX_PUBLIC_KEY_BYTES = 2067,
  MAX_CIPHERTEXT_BYTES = 1847,
  HASH_BYTES = 32,
  EMPTY_OR_READY = 0xff, /* no state's code */
  MASK_BYTES = 32 /* drawn at a time; whole words */
};

static uint32_t get(const msntrup_device *device, uint32_t offset) {
  return device->read(device->context, offset);
}

static void put(const msntrup_device *device, uint32_t offset, uint32_t value) {
  device->write(device->context, offset, value);
}

static void put_bytes(const msntrup_device *device, uint32_t offset, const uint8_t *bytes,
                      size_t count) {
  for (size_t at = 0; at < count; at += 4) {
    uint32_t word = 0;
    for (size_t i = 0; i < 4 && at + i < count; i++) word |= (uint32_t)bytes[at + i] << (8 * i);
    put(device, offset, word);
  }
}

/* Unlike memset, this is not optimised away. */
static void erase(volatile uint8_t *bytes, size_t count) {
  while (count--) *bytes++ = 0;
}

static int is_at_rest(uint32_t status) {
  uint32_t state = FIELD(status, STATUS_STATE);
  return state != MSNTRUP_STATE_WIPING && state != MSNTRUP_STATE_BUSY;
}

static int is_seeded(uint32_t status) { return (int)FIELD(status, STATUS_SEEDED); }

static int poll_until(const msntrup_device *device, int (*holds)(uint32_t status)) {
  for (uint32_t polls = 0; !device->max_polls || polls < device->max_polls; polls++) {
    int sleeps = device->wait && holds == is_at_rest;
    if (sleeps) put(device, MSNTRUP_REG_INTERRUPT_STATE, MSNTRUP_INTERRUPT_STATE_DONE_MASK);
    uint32_t status = get(device, MSNTRUP_REG_STATUS);
    if (FIELD(status, STATUS_STATE) == MSNTRUP_STATE_ALERT) return MSNTRUP_ALERT;
    if (holds(status)) return 0;
    if (sleeps && device->wait(device->context)) break;
  }
  return MSNTRUP_TIMEOUT;
}

/* Waits for the block, and checks that it refused nothing and ended in `state`. */
static int finish(const msntrup_device *device, uint32_t state) {
  int result = poll_until(device, is_at_rest);
  if (!result) result = (int)FIELD(get(device, MSNTRUP_REG_ERROR), ERROR_CODE);
  if (result) return result;
  uint32_t reached = FIELD(get(device, MSNTRUP_REG_STATUS), STATUS_STATE);
  int is_idle = reached == MSNTRUP_STATE_EMPTY || reached == MSNTRUP_STATE_READY;
  return reached == state || (state == EMPTY_OR_READY && is_idle) ? 0 : MSNTRUP_INTERRUPTED;
}

static int run(const msntrup_device *device, uint32_t opcode, uint32_t state) {
  put(device, MSNTRUP_REG_COMMAND, opcode << MSNTRUP_COMMAND_OPCODE_LSB);
  return finish(device, state);
}

int msntrup_init(msntrup_device *device) {
  uint32_t identity = get(device, MSNTRUP_REG_IDENTITY);
  device->wait = NULL;
  device->is_kem = (int)FIELD(identity, IDENTITY_KEM);
  if (FIELD(identity, IDENTITY_MAGIC) != MSNTRUP_IDENTITY_MAGIC ||
      FIELD(identity, IDENTITY_VERSION) != MSNTRUP_IDENTITY_VERSION) {
    return MSNTRUP_WRONG_DEVICE;
  }
  if (FIELD(identity, IDENTITY_EVALUATION) && !device->allow_evaluation) {
    return MSNTRUP_EVALUATION_DEVICE;
  }
  uint32_t key_size = get(device, MSNTRUP_REG_KEY_SIZE);
  device->shares = FIELD(get(device, MSNTRUP_REG_PARAMETERS), PARAMETERS_ORDER) + 1;
  device->key_share_bytes = FIELD(key_size, KEY_SIZE_SECRET_BYTES);
  device->public_bytes = FIELD(key_size, KEY_SIZE_PUBLIC_BYTES);
  device->ciphertext_bytes = FIELD(get(device, MSNTRUP_REG_DATA_SIZE), DATA_SIZE_CIPHERTEXT_BYTES);
  return msntrup_reseed(device);
}

void msntrup_use_interrupt(msntrup_device *device, int (*wait)(void *context)) {
  device->wait = wait;
  put(device, MSNTRUP_REG_INTERRUPT_ENABLE,
      wait ? MSNTRUP_INTERRUPT_ENABLE_DONE_MASK | MSNTRUP_INTERRUPT_ENABLE_ALERT_MASK : 0);
}

int msntrup_reseed(const msntrup_device *device) {
  uint8_t seed[4 * MSNTRUP_PARAMETERS_SEED_WORDS];
  int failed = device->random(device->context, seed, sizeof seed);
  if (!failed) put_bytes(device, MSNTRUP_REG_SEED, seed, sizeof seed);
  erase(seed, sizeof seed);
  return failed ? MSNTRUP_NO_RANDOMNESS : poll_until(device, is_seeded);
}

int msntrup_zeroize(const msntrup_device *device) {
  put(device, MSNTRUP_REG_COMMAND, MSNTRUP_COMMAND_ZEROIZE_MASK);
  put(device, MSNTRUP_REG_ERROR, MSNTRUP_ERROR_CODE_MASK);
  return finish(device, MSNTRUP_STATE_EMPTY);
}

/* Looks at every byte, whatever it finds. */
static int has_code_3(const uint8_t *bytes, size_t count) {
  unsigned found = 0;
  for (size_t i = 0; i < count; i++) found |= bytes[i] & (bytes[i] >> 1) & 0x55u;
  return found != 0;
}

/* Sends a random share, and takes it out of `rest`. */
static int put_random_share(const msntrup_device *device, uint8_t *rest) {
  uint8_t mask[MASK_BYTES];
  int failed = 0;
  for (size_t at = 0; at < device->key_share_bytes; at += sizeof mask) {
    size_t left = device->key_share_bytes - at, count = left < sizeof mask ? left : sizeof mask;
    if ((failed = device->random(device->context, mask, count)) != 0) break;
    for (size_t i = 0; i < count; i++) rest[at + i] ^= mask[i];
    put_bytes(device, MSNTRUP_REG_SECRET_KEY, mask, count);
  }
  erase(mask, sizeof mask);
  return failed ? MSNTRUP_NO_RANDOMNESS : 0;
}

int msntrup_load_key(const msntrup_device *device, const uint8_t *key, size_t length) {
  /* The key is f, 1/g, h, rho and the hash of h. */
  size_t small = device->key_share_bytes / 3, h_bytes = device->public_bytes - HASH_BYTES;
  uint8_t rest[MAX_KEY_SHARE_BYTES];
  if (device->key_share_bytes > sizeof rest || device->public_bytes < HASH_BYTES) {
    return MSNTRUP_WRONG_DEVICE;
  }
  if (length != device->key_share_bytes + device->public_bytes) return MSNTRUP_WRONG_LENGTH;
  if (has_code_3(key, 2 * small)) return MSNTRUP_INVALID_KEY;
  const uint8_t *h = key + 2 * small, *rho = h + h_bytes;

  int result = msntrup_zeroize(device);
  if (result) return result;
  memcpy(rest, key, 2 * small);
  memcpy(rest + 2 * small, rho, small);
  for (size_t s = 1; s < device->shares && !result; s++) result = put_random_share(device, rest);
  if (!result) put_bytes(device, MSNTRUP_REG_SECRET_KEY, rest, device->key_share_bytes);
  erase(rest, sizeof rest);
  if (result) return result;

  /* h need not end on a word, so its last bytes go with the hash. */
  uint8_t tail[3 + HASH_BYTES];
  size_t odd = h_bytes % 4;
  memcpy(tail, rho - odd, odd);
  memcpy(tail + odd, rho + small, HASH_BYTES);
  put_bytes(device, MSNTRUP_REG_PUBLIC_KEY, h, h_bytes - odd);
  put_bytes(device, MSNTRUP_REG_PUBLIC_KEY, tail, odd + HASH_BYTES);
  return run(device, MSNTRUP_OPCODE_LOAD_KEY, MSNTRUP_STATE_READY);
}

static int start_key(const msntrup_device *device, const uint8_t *public_part, size_t length) {
  if (length != device->public_bytes) return MSNTRUP_WRONG_LENGTH;
  int result = msntrup_zeroize(device);
  if (!result) put_bytes(device, MSNTRUP_REG_PUBLIC_KEY, public_part, length);
  return result;
}

int msntrup_load_key_shares(const msntrup_device *device, const uint8_t *shares, size_t length,
                            const uint8_t *public_part, size_t public_length) {
  if (length != device->shares * device->key_share_bytes) return MSNTRUP_WRONG_LENGTH;
  int result = start_key(device, public_part, public_length);
  if (result) return result;
  for (size_t at = 0; at < length; at += device->key_share_bytes) {
    put_bytes(device, MSNTRUP_REG_SECRET_KEY, shares + at, device->key_share_bytes);
  }
  return run(device, MSNTRUP_OPCODE_LOAD_KEY, MSNTRUP_STATE_READY);
}

int msntrup_load_sideload_key(const msntrup_device *device, const uint8_t *public_part,
                              size_t public_length) {
  int result = start_key(device, public_part, public_length);
  return result ? result : run(device, MSNTRUP_OPCODE_LOAD_SIDELOAD_KEY, MSNTRUP_STATE_READY);
}

/* Drops whatever an abandoned call has left in the block. */
static int discard(const msntrup_device *device) {
  put(device, MSNTRUP_REG_ERROR, MSNTRUP_ERROR_CODE_MASK);
  int result = poll_until(device, is_at_rest);
  return result ? result : run(device, MSNTRUP_OPCODE_DISCARD, EMPTY_OR_READY);
}

static int put_ciphertext(const msntrup_device *device, const uint8_t *ciphertext, size_t length) {
  if (length != device->ciphertext_bytes) return MSNTRUP_WRONG_LENGTH;
  int result = discard(device);
  if (!result) put_bytes(device, MSNTRUP_REG_CIPHERTEXT, ciphertext, length);
  return result;
}

/* Reads `count` bytes, which are padded to whole words, and adds them into `out`. */
static void add_bytes(const msntrup_device *device, uint32_t offset, uint8_t *out, size_t count) {
  for (size_t at = 0; at < count; at += 4) {
    uint32_t word = get(device, offset);
    for (size_t i = 0; i < 4 && at + i < count; i++) out[at + i] ^= (uint8_t)(word >> (8 * i));
  }
}

/* Adds each share of `count` bytes into `out`, which is zero, and wraps around at its end. */
static int take_shares(const msntrup_device *device, uint32_t offset, size_t count, uint8_t *out,
                       size_t out_length, uint32_t state) {
  for (size_t s = 0; s < device->shares; s++) {
    add_bytes(device, offset, out + s * count % out_length, count);
  }
  /* A zeroize meanwhile has turned words into zeros. */
  int result = finish(device, state);
  if (result) erase(out, out_length);
  return result;
}

static int decapsulate(const msntrup_device *device, const uint8_t *ciphertext, size_t length,
                       uint8_t *out, size_t out_length) {
  int result = put_ciphertext(device, ciphertext, length);
  erase(out, out_length);
  if (!result) result = run(device, MSNTRUP_OPCODE_DECAPSULATE, MSNTRUP_STATE_SECRET);
  return result ? result
                : take_shares(device, MSNTRUP_REG_SHARED_SECRET, MSNTRUP_SECRET_BYTES, out,
                              out_length, MSNTRUP_STATE_READY);
}

int msntrup_decapsulate_shares(const msntrup_device *device, const uint8_t *ciphertext,
                               size_t length, uint8_t *shares, size_t shares_length) {
  if (shares_length != device->shares * MSNTRUP_SECRET_BYTES) {
    erase(shares, shares_length);
    return MSNTRUP_WRONG_LENGTH;
  }
  return decapsulate(device, ciphertext, length, shares, shares_length);
}

int msntrup_decapsulate(const msntrup_device *device, const uint8_t *ciphertext, size_t length,
                        uint8_t secret[MSNTRUP_SECRET_BYTES]) {
  return decapsulate(device, ciphertext, length, secret, MSNTRUP_SECRET_BYTES);
}

int msntrup_decapsulate_to_sideload(const msntrup_device *device, const uint8_t *ciphertext,
                                    size_t length) {
  int result = put_ciphertext(device, ciphertext, length);
  return result ? result : run(device, MSNTRUP_OPCODE_DECAPSULATE_TO_SIDELOAD, MSNTRUP_STATE_READY);
}

static int wants_entropy_or_rests(uint32_t status) {
  return FIELD(status, STATUS_WANTS_ENTROPY) || is_at_rest(status);
}

/* Runs a command that ends in OUTPUT. With `test`, its entropy is a xorshift stream from there. */
static int run_to_output(const msntrup_device *device, uint32_t opcode, uint32_t *test) {
  uint32_t flag = test ? MSNTRUP_COMMAND_TEST_MASK : 0;
  put(device, MSNTRUP_REG_COMMAND, opcode << MSNTRUP_COMMAND_OPCODE_LSB | flag);
  while (test) {
    int result = poll_until(device, wants_entropy_or_rests);
    if (result) return result;
    if (is_at_rest(get(device, MSNTRUP_REG_STATUS))) break;
    *test ^= *test << 13;
    *test ^= *test >> 17;
    *test ^= *test << 5;
    put(device, MSNTRUP_REG_TEST_ENTROPY, *test);
  }
  return finish(device, MSNTRUP_STATE_OUTPUT);
}

static int generate(const msntrup_device *device, uint32_t locks, uint8_t *public_key,
                    size_t length, uint32_t *test) {
  erase(public_key, length);
  if (!device->is_kem) return MSNTRUP_WRONG_DEVICE;
  if (length + HASH_BYTES != device->public_bytes) return MSNTRUP_WRONG_LENGTH;
  int result = msntrup_zeroize(device);
  if (!result) result = msntrup_lock(device, locks);
  if (!result) result = run_to_output(device, MSNTRUP_OPCODE_GENERATE, test);
  if (result) return result;
  add_bytes(device, MSNTRUP_REG_PUBLIC_OUTPUT, public_key, length);
  result = run(device, MSNTRUP_OPCODE_DISCARD, MSNTRUP_STATE_READY); /* the hash */
  if (result) erase(public_key, length);
  return result;
}

int msntrup_generate_key(const msntrup_device *device, uint32_t locks, uint8_t *public_key,
                         size_t length) {
  return generate(device, locks, public_key, length, NULL);
}

int msntrup_lock(const msntrup_device *device, uint32_t locks) {
  if (!device->is_kem) return MSNTRUP_WRONG_DEVICE;
  put(device, MSNTRUP_REG_LOCK, locks);
  return (get(device, MSNTRUP_REG_LOCK) & locks) == locks ? 0 : MSNTRUP_INTERRUPTED;
}

int msntrup_export_key_shares(const msntrup_device *device, uint8_t *shares, size_t length) {
  erase(shares, length);
  if (!device->is_kem) return MSNTRUP_WRONG_DEVICE;
  if (length != device->shares * device->key_share_bytes) return MSNTRUP_WRONG_LENGTH;
  int result = discard(device);
  if (!result) result = run(device, MSNTRUP_OPCODE_EXPORT_KEY, MSNTRUP_STATE_EXPORT);
  return result ? result
                : take_shares(device, MSNTRUP_REG_EXPORTED_KEY, device->key_share_bytes, shares,
                              length, MSNTRUP_STATE_READY);
}

/* Without `out`, the secret leaves by the sideload port. */
static int encapsulate(const msntrup_device *device, const uint8_t *public_key, size_t key_length,
                       uint8_t *ciphertext, size_t length, uint8_t *out, size_t out_length,
                       uint32_t *test) {
  int result = device->is_kem ? 0 : MSNTRUP_WRONG_DEVICE;
  int fits = key_length + HASH_BYTES == device->public_bytes && length == device->ciphertext_bytes;
  if (!result) result = fits ? discard(device) : MSNTRUP_WRONG_LENGTH;
  if (!result) put_bytes(device, MSNTRUP_REG_PEER_KEY, public_key, key_length);
  erase(ciphertext, length);
  erase(out, out_length);
  uint32_t opcode = out ? MSNTRUP_OPCODE_ENCAPSULATE : MSNTRUP_OPCODE_ENCAPSULATE_TO_SIDELOAD;
  if (!result) result = run_to_output(device, opcode, test);
  if (result) return result;
  add_bytes(device, MSNTRUP_REG_PUBLIC_OUTPUT, ciphertext, length);
  result = out ? take_shares(device, MSNTRUP_REG_SHARED_SECRET, MSNTRUP_SECRET_BYTES, out,
                             out_length, EMPTY_OR_READY)
               : finish(device, EMPTY_OR_READY);
  if (result) erase(ciphertext, length);
  return result;
}

int msntrup_encapsulate_shares(const msntrup_device *device, const uint8_t *public_key,
                               size_t key_length, uint8_t *ciphertext, size_t length,
                               uint8_t *shares, size_t shares_length) {
  if (shares_length != device->shares * MSNTRUP_SECRET_BYTES) {
    erase(ciphertext, length);
    erase(shares, shares_length);
    return MSNTRUP_WRONG_LENGTH;
  }
  return encapsulate(device, public_key, key_length, ciphertext, length, shares, shares_length,
                     NULL);
}

int msntrup_encapsulate(const msntrup_device *device, const uint8_t *public_key, size_t key_length,
                        uint8_t *ciphertext, size_t length, uint8_t secret[MSNTRUP_SECRET_BYTES]) {
  return encapsulate(device, public_key, key_length, ciphertext, length, secret,
                     MSNTRUP_SECRET_BYTES, NULL);
}

int msntrup_encapsulate_to_sideload(const msntrup_device *device, const uint8_t *public_key,
                                    size_t key_length, uint8_t *ciphertext, size_t length) {
  return encapsulate(device, public_key, key_length, ciphertext, length, NULL, 0, NULL);
}

static int expect(int result, const uint8_t *secret, const uint8_t *known) {
  return result ? result : memcmp(secret, known, HASH_BYTES) ? MSNTRUP_SELF_TEST_FAILED : 0;
}

int msntrup_self_test(const msntrup_device *device) {
  uint32_t p = FIELD(get(device, MSNTRUP_REG_PARAMETERS), PARAMETERS_P), test = MSNTRUP_TEST_SEED;
  const msntrup_known_answer *known = msntrup_known_answers;
  while (known->p && known->p != p) known++;
  uint8_t key[MAX_PUBLIC_KEY_BYTES], ciphertext[MAX_CIPHERTEXT_BYTES], secret[HASH_BYTES];
  size_t key_length = device->public_bytes - HASH_BYTES, length = device->ciphertext_bytes;
  if (!device->is_kem || !known->p || key_length > sizeof key || length > sizeof ciphertext) {
    return MSNTRUP_WRONG_DEVICE;
  }
  int result = generate(device, 0, key, key_length, &test);
  if (!result) {
    result = encapsulate(device, key, key_length, ciphertext, length, secret, HASH_BYTES, &test);
    result = expect(result, secret, known->accepted);
  }
  for (int spoilt = 0; spoilt < 2 && !result; spoilt++) {
    ciphertext[length - 1] ^= (uint8_t)spoilt;
    result = msntrup_decapsulate(device, ciphertext, length, secret);
    result = expect(result, secret, spoilt ? known->rejected : known->accepted);
  }
  int wiped = msntrup_zeroize(device);
  return result ? result : wiped;
}
