/* SPDX-License-Identifier: Apache-2.0 */
/* A C99 driver for msntrup_ip and msntrup_kem_ip. It allocates nothing, and serves every order and
 * parameter set.
 *
 * Every function returns 0, one of the block's MSNTRUP_ERROR_ codes, or a negative code below.
 * Use a device from one thread at a time. */
#ifndef MSNTRUP_DRIVER_H
#define MSNTRUP_DRIVER_H

#include <stddef.h>
#include <stdint.h>

#include "msntrup_regs.h"

#ifdef __cplusplus
extern "C" {
#endif

#define MSNTRUP_SECRET_BYTES 32

enum {
  MSNTRUP_WRONG_DEVICE = -1,      /* not this block, another version, or not the KEM block */
  MSNTRUP_EVALUATION_DEVICE = -2, /* its masks can be switched off */
  MSNTRUP_WRONG_LENGTH = -3,
  MSNTRUP_INVALID_KEY = -4, /* a coefficient has the unused code 3 */
  MSNTRUP_NO_RANDOMNESS = -5,
  MSNTRUP_TIMEOUT = -6,
  MSNTRUP_INTERRUPTED = -7, /* by a zeroize or reset, if no later access was refused */
  MSNTRUP_ALERT = -8,       /* the block has noticed a fault, and needs a reset */
  MSNTRUP_SELF_TEST_FAILED = -9
};

typedef struct {
  /* Set these. A `write` must reach the block before the next `read`. `random` gives secret,
   * uniform bytes, and returns 0 unless it failed. */
  uint32_t (*read)(void *context, uint32_t offset);
  void (*write)(void *context, uint32_t offset, uint32_t value);
  int (*random)(void *context, uint8_t *bytes, size_t count);
  void *context;
  uint32_t max_polls; /* reads of STATUS in one wait; 0 for no limit */
  int allow_evaluation;

  /* msntrup_init sets these. A whole secret key is key_share_bytes + public_bytes long. */
  size_t shares, key_share_bytes, public_bytes, ciphertext_bytes;
  int is_kem;
  int (*wait)(void *context); /* see msntrup_use_interrupt */
} msntrup_device;

/* Checks the block's identity, reads its sizes, and seeds it. Call it after every reset. */
int msntrup_init(msntrup_device *device);

/* From now on, call `wait` where the driver would poll. It sleeps until irq_o is high, and returns
 * 0 unless it gave up. The driver clears the interrupt. NULL goes back to polling, and
 * disables the interrupt. msntrup_init goes back to polling too, but leaves it enabled. */
void msntrup_use_interrupt(msntrup_device *device, int (*wait)(void *context));

/* Mixes a seed from `random` into the generator. */
int msntrup_reseed(const msntrup_device *device);

int msntrup_zeroize(const msntrup_device *device);

/* Each of these three replaces the key in the block. */

/* Shares a secret key, as the specification encodes it. The processor sees it unmasked. */
int msntrup_load_key(const msntrup_device *device, const uint8_t *key, size_t length);

/* `shares` has one whole share of f, 1/g and rho after another; `public_part` is h and its hash. */
int msntrup_load_key_shares(const msntrup_device *device, const uint8_t *shares, size_t length,
                            const uint8_t *public_part, size_t public_length);

int msntrup_load_sideload_key(const msntrup_device *device, const uint8_t *public_part,
                              size_t public_length);

/* Gives the shared secret as device->shares whole shares. After a failure, the output is zero. */
int msntrup_decapsulate_shares(const msntrup_device *device, const uint8_t *ciphertext,
                               size_t length, uint8_t *shares, size_t shares_length);

/* The same, but the processor joins the shares. */
int msntrup_decapsulate(const msntrup_device *device, const uint8_t *ciphertext, size_t length,
                        uint8_t secret[MSNTRUP_SECRET_BYTES]);

int msntrup_decapsulate_to_sideload(const msntrup_device *device, const uint8_t *ciphertext,
                                    size_t length);

/* The rest needs the KEM block. A public key is MSNTRUP_SECRET_BYTES shorter than public_bytes. */

/* Replaces the key by a new one, which stays inside. `locks` are bits of the register LOCK. */
int msntrup_generate_key(const msntrup_device *device, uint32_t locks, uint8_t *public_key,
                         size_t length);

/* Sets more bits of LOCK, until the key is replaced or zeroized. */
int msntrup_lock(const msntrup_device *device, uint32_t locks);

/* Gives a generated key as msntrup_load_key_shares takes it. After a failure, it gives zeros. */
int msntrup_export_key_shares(const msntrup_device *device, uint8_t *shares, size_t length);

/* These leave the key in the block as it is, and give the secret as decapsulations do. */
int msntrup_encapsulate_shares(const msntrup_device *device, const uint8_t *public_key,
                               size_t key_length, uint8_t *ciphertext, size_t length,
                               uint8_t *shares, size_t shares_length);

int msntrup_encapsulate(const msntrup_device *device, const uint8_t *public_key, size_t key_length,
                        uint8_t *ciphertext, size_t length, uint8_t secret[MSNTRUP_SECRET_BYTES]);

int msntrup_encapsulate_to_sideload(const msntrup_device *device, const uint8_t *public_key,
                                    size_t key_length, uint8_t *ciphertext, size_t length);

/* Generates a key from known entropy, encapsulates to it, and decapsulates that ciphertext and a
 * spoilt one, all against known answers. It ends with a zeroize, and needs 4 KiB of stack. */
int msntrup_self_test(const msntrup_device *device);

#ifdef __cplusplus
}
#endif

#endif
