package model

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

func writeAnthropic(w http.ResponseWriter, request Request, reply Reply) {
	u := reply.usage()
	usage := object{"input_tokens": u.Input, "cache_read_input_tokens": u.Cached, "output_tokens": u.Output}
	message := object{
		"id": fmt.Sprint("msg_", request.serial), "type": "message", "role": "assistant",
		"model": request.body["model"], "content": []object{}, "usage": usage,
	}
	if request.body["stream"] != true {
		message["content"], message["stop_reason"] = []object{{"type": "text", "text": reply.Text}}, "end_turn"
		writeJSON(w, http.StatusOK, message)
		return
	}
	events := []object{{"type": "message_start", "message": message}}
	block := func(index int, start, delta object) {
		events = append(events,
			object{"type": "content_block_start", "index": index, "content_block": start},
			object{"type": "content_block_delta", "index": index, "delta": delta},
			object{"type": "content_block_stop", "index": index})
	}
	stop := "tool_use"
	for i, call := range reply.Calls {
		block(i, object{"type": "tool_use", "id": "toolu_" + request.callID(i), "name": call.Tool, "input": object{}},
			object{"type": "input_json_delta", "partial_json": encode(call.args())})
	}
	if len(reply.Calls) == 0 {
		stop = "end_turn"
		block(0, object{"type": "text", "text": ""}, object{"type": "text_delta", "text": reply.Text})
	}
	writeEvents(w, append(events,
		object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
		object{"type": "message_stop"})...)
}

func writeOpenAI(w http.ResponseWriter, request Request, reply Reply) {
	id := fmt.Sprint("resp_", request.serial)
	events := []object{{"type": "response.created", "response": object{"id": id}}}
	output := func(item object) {
		events = append(events, object{"type": "response.output_item.done", "item": item})
	}
	for i, call := range reply.Calls {
		item := object{"call_id": "call_" + request.callID(i), "name": call.Tool}
		if call.Namespace != "" {
			item["namespace"] = call.Namespace
		}
		if call.Input != "" {
			item["type"], item["input"] = "custom_tool_call", call.Input
		} else {
			item["type"], item["arguments"] = "function_call", encode(call.args())
		}
		output(item)
	}
	if len(reply.Calls) == 0 {
		output(object{
			"type": "message", "role": "assistant", "id": fmt.Sprint("msg_", request.serial),
			"content": []object{{"type": "output_text", "text": reply.Text}},
		})
	}
	u := reply.usage()
	writeEvents(w, append(events, object{"type": "response.completed", "response": object{"id": id, "usage": object{
		"input_tokens": u.Input + u.Cached, "input_tokens_details": object{"cached_tokens": u.Cached},
		"output_tokens": u.Output, "total_tokens": u.Input + u.Cached + u.Output,
	}}})...)
}

func writeGemini(w http.ResponseWriter, request Request, reply Reply) {
	var parts []object
	for i, call := range reply.Calls {
		parts = append(parts, object{"functionCall": object{"id": "call_" + request.callID(i), "name": call.Tool, "args": call.args()}})
	}
	if len(parts) == 0 {
		parts = []object{{"text": reply.Text}}
	}
	u := reply.usage()
	answer := object{
		"candidates": []object{{"content": object{"role": "model", "parts": parts}, "finishReason": "STOP"}},
		"usageMetadata": object{
			"promptTokenCount": u.Input + u.Cached, "cachedContentTokenCount": u.Cached,
			"candidatesTokenCount": u.Output, "totalTokenCount": u.Input + u.Cached + u.Output,
		},
	}
	if strings.HasSuffix(request.path, ":streamGenerateContent") {
		writeEvents(w, answer)
	} else {
		writeJSON(w, http.StatusOK, answer)
	}
}

func (r Request) callID(index int) string { return fmt.Sprintf("%d_%d", r.serial, index) }

// Write errors are dropped here and below: a client that a test killed has hung up.
func writeEvents(w http.ResponseWriter, events ...object) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if name, ok := event["type"]; ok {
			_, _ = fmt.Fprintf(w, "event: %s\n", name)
		}
		_, _ = fmt.Fprintf(w, "data: %s\n\n", encode(event))
	}
}

func writeJSON(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = fmt.Fprint(w, encode(body))
}

func encode(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}
