package main

import (
	"bufio"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"strings"
	"time"

	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// jetStreamDir makes this program a NATS server, in a process of its own like rota's.
const jetStreamDir = "BENCH_JETSTREAM_DIR"

func serveJetStream(dir string) {
	s := must(natsserver.NewServer(&natsserver.Options{Host: "127.0.0.1", Port: -1, JetStream: true, StoreDir: dir, SyncAlways: true, NoLog: true}))
	s.Start()
	if !s.ReadyForConnections(time.Minute) {
		log.Panic("NATS did not start")
	}
	fmt.Println(s.ClientURL())
	_, _ = io.Copy(io.Discard, os.Stdin)
	s.Shutdown()
}

func jetStream() float64 {
	cmd := exec.Command(must(os.Executable()))
	cmd.Env, cmd.Stderr = []string{jetStreamDir + "=" + folder("nats")}, os.Stderr
	lifeline, announced := must(cmd.StdinPipe()), must(cmd.StdoutPipe())
	check(cmd.Start())
	defer func() { _ = lifeline.Close(); _ = cmd.Wait() }()
	url := strings.TrimSpace(must(bufio.NewReader(announced).ReadString('\n')))

	streams := make([]jetstream.JetStream, clients)
	for i := range streams {
		conn := must(nats.Connect(url))
		defer conn.Close()
		streams[i] = must(jetstream.New(conn))
	}
	must(streams[0].CreateStream(ctx, jetstream.StreamConfig{Name: "posts", Subjects: []string{"posts"}, Storage: jetstream.FileStorage}))
	return load(func(i int) { must(streams[i].Publish(ctx, "posts", []byte(message()))) })
}
