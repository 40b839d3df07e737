package server

import (
	"crypto/ed25519"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/signing"
	"rota/internal/core/subscription"
	"rota/internal/service"
	"rota/internal/store"
	"rota/internal/webhook"
)

func init() { parts = append(parts, (*Server).addWebhooks) }

func (s *Server) addWebhooks() error {
	guard, err := webhook.NewGuard(s.config.WebhookAllow)
	if err != nil {
		return err
	}
	var key ed25519.PrivateKey
	if err := s.store.Read(s.stopping, store.ServerWide, func(tx *store.Tx) error { key = signing.Key(tx); return nil }); err != nil {
		return err
	}
	poster := webhook.NewPoster(s.address(), key, guard)
	service.Bind(s.handlers, api.WebhookVerify, func(c *core.Call, in *api.WebhookIn) (api.WebhookOut, error) {
		return subscription.VerifyWebhook(c, in, poster.Challenge)
	})
	service.Bind(s.handlers, api.WebhookKeys, func(*core.Call, *api.None) (api.WebhookKeysOut, error) {
		return api.WebhookKeysOut{Keys: []string{poster.PublicKey()}}, nil
	})
	s.background((&webhook.Sender{Store: s.store, Poster: poster, Metrics: s.metrics, SteppedClock: s.config.Clock != nil}).Run)
	return nil
}
