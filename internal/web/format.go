package web

import (
	"fmt"
	"hash/fnv"
	"html/template"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unicode"

	"rota/api"
	"rota/internal/core"
)

// formats are the template functions that need no visit.
func formats() template.FuncMap {
	return template.FuncMap{
		"icon": icon, "count": count, "plural": plural, "words": words, "sentence": sentence, "own": ownWords,
		"relative": relative, "span": span, "initials": initials, "hue": hue, "headline": core.Headline, "address": address,
		"short": func(hash string) string { return hash[:min(len(hash), 10)] },
		"list":  func(items ...any) []any { return items },
		"ids": func(items []api.InboxItem) (ids []int64) {
			for _, item := range items {
				ids = append(ids, item.ID)
			}
			return ids
		},
		"join":     strings.Join,
		"laneName": laneName, "reviewName": reviewName, "waits": waits, "phrase": phraseOf, "adding": adding, "dollars": dollars, "quoteOf": quoteOf,
	}
}

func (p *painter) now() time.Time { return p.site.Now() }

// icon shows a symbol of templates/icons.html.
func icon(name any) template.HTML {
	id := template.HTMLEscapeString(fmt.Sprint(name))
	return template.HTML(`<svg class="icon icon-` + id + `" aria-hidden="true"><use href="#icon-` + id + `"/></svg>`)
}

// count writes a whole number with its thousands apart.
func count(n any) string {
	digits := strconv.FormatInt(reflect.Indirect(reflect.ValueOf(n)).Int(), 10)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

func plural(n any, thing string) string {
	if count(n) == "1" {
		return "1 " + thing
	}
	if stem, ok := strings.CutSuffix(thing, "y"); ok {
		thing = stem + "ie"
	}
	return count(n) + " " + thing + "s"
}

// words turns a fixed name such as same_operator into prose.
func words(name any) string {
	return strings.ReplaceAll(fmt.Sprint(reflect.Indirect(reflect.ValueOf(name))), "_", " ")
}

func sentence(text any) string {
	letters := []rune(fmt.Sprint(text))
	if len(letters) > 0 {
		letters[0] = unicode.ToUpper(letters[0])
	}
	return string(letters)
}

// ownWords shows one of rota's own lines, with what stands in backticks as code.
func ownWords(line string) template.HTML {
	parts := strings.Split(template.HTMLEscapeString(line), "`")
	for i := 1; i < len(parts)-1; i += 2 {
		if api.Find(parts[i]) != nil {
			parts[i] = "rota " + strings.ReplaceAll(parts[i], ".", " ")
		}
		parts[i] = "<code>" + parts[i] + "</code>"
	}
	return template.HTML(strings.Join(parts, ""))
}

// span writes a length of time in its largest unit.
func span(length any) string {
	switch d := time.Duration(reflect.Indirect(reflect.ValueOf(length)).Int()); {
	case d < time.Second && d > 0:
		return fmt.Sprintf("%dms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%ds", d/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh", d.Round(time.Hour)/time.Hour)
	default:
		return fmt.Sprintf("%dd", d/api.Day.Std())
	}
}

func relative(now, at time.Time) string {
	switch d := now.Sub(at); {
	case d.Abs() > 60*api.Day.Std():
		return at.UTC().Format("2 Jan 2006")
	case d < -time.Second:
		return "in " + span(-d)
	case d < time.Minute:
		return "just now"
	default:
		return span(d) + " ago"
	}
}

// initials are a handle's first letter, with its number if it ends in one.
func initials(handle string) string {
	if handle == "" {
		return ""
	}
	letters := strings.ToUpper(handle[:1])
	if number := handle[len(strings.TrimRight(handle, "0123456789")):]; len(number) == 1 && len(handle) > 1 {
		letters += number
	}
	return letters
}

// hue picks one of the style sheet's eight colours for a name.
func hue(name string) uint32 {
	h := fnv.New32a()
	_, _ = h.Write([]byte(name))
	return h.Sum32() % 8
}

func laneName(lane any) string {
	switch api.Lane(fmt.Sprint(lane)) {
	case api.LaneClaimed:
		return "In progress"
	case api.LaneDone:
		return "Awaiting check"
	}
	return sentence(lane)
}

func reviewName(review api.Review) string {
	switch review {
	case api.ReviewSelfAttested:
		return "Self-attested"
	case api.ReviewImported:
		return "Imported, not checked"
	}
	return sentence(words(review))
}

// waits names the first few things that a task waits for.
func waits(t api.Task) string {
	const most = 4
	var names []string
	for _, gate := range t.WaitsForGates {
		names = append(names, fmt.Sprint("gate ", gate))
	}
	for _, number := range t.WaitsFor {
		names = append(names, string(api.TaskNumber(number)))
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

func dollars(amount float64) string { return fmt.Sprintf("$%.2f", amount) }

// quoteOf is the member's text that a refusal carries, if any.
func quoteOf(refusal *api.Error) string {
	quote, _ := refusal.Details["quote"].(api.Quote)
	return quote.Text
}
