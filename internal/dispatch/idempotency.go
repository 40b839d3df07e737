package dispatch

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"

	"github.com/go-json-experiment/json"

	"rota/api"
	"rota/internal/core"
)

const shortestAnonymousKey = 20

// expectOnce does what once needs and the writer need not wait for.
func (c *call) expectOnce() {
	if !c.op.Write || c.req.IdempotencyKey == "" || c.invalid != nil {
		return
	}
	if c.req.Token == "" && len(c.req.IdempotencyKey) < shortestAnonymousKey {
		c.invalid = api.Errorf(api.Invalid, "with no token, whoever guessed so short an idempotency_key would get your answer").
			WithFix("Use %d or more random characters.", shortestAnonymousKey).With("field", "idempotency_key")
		return
	}
	h := sha256.New()
	h.Write([]byte(c.op.Name))
	c.invalid = json.MarshalWrite(h, c.in)
	if c.inputHash = h.Sum(nil); c.op.Secret {
		h.Write([]byte("sealed for " + c.req.Token))
		c.sealKey = h.Sum(nil)
	}
}

// once runs the rule unless the key was used before, and stores its answer in
// the same transaction.
func (c *call) once(rc *core.Call) error {
	key := c.req.IdempotencyKey
	if first, found := rc.FindReplay(key); found {
		return c.replay(first)
	}

	var err error
	if c.out, err = c.handlers[c.op](rc, c.in); err != nil || rc.Awaited != nil {
		return err
	}
	if err := c.encode(); err != nil {
		return err
	}
	answer := c.reply.Output
	if c.op.Secret {
		answer = c.seal().Seal(nil, nil, answer, nil)
	}
	rc.SaveReplay(key, core.Replay{InputHash: c.inputHash, Answer: answer})
	return nil
}

func (c *call) replay(first core.Replay) (err error) {
	if c.reply.Output = first.Answer; c.op.Secret {
		c.reply.Output, err = c.seal().Open(nil, nil, first.Answer, nil)
	}
	if err != nil || !bytes.Equal(first.InputHash, c.inputHash) {
		return api.Errorf(api.IdempotencyConflict, "this idempotency key was used for another call").
			WithFix("Use a new key for a new call, and the same key only to repeat one.")
	}
	return nil
}

// seal encrypts an answer that holds a secret under the call's token and input,
// such as an invite's link, of which the store has only hashes. The caller can get it
// again; nobody else can.
func (c *call) seal() cipher.AEAD {
	block, _ := aes.NewCipher(c.sealKey) // neither call can fail with a 32-byte key
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
}
