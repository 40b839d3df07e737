// Command bare is the floor for any command: it makes one HTTP call and exits.
package main

import (
	"io"
	"log"
	"net/http"
	"os"
)

func main() {
	response, err := http.Get(os.Args[1])
	if err == nil {
		_, err = io.Copy(os.Stdout, response.Body)
		_ = response.Body.Close()
	}
	if err != nil {
		log.Fatal(err)
	}
}
