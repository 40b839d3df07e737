package input

import (
	"encoding/base64"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"rota/api"
	"rota/internal/suggest"
)

// one binds a single value, which for a list is one of its items.
func (b binder) one(f Field, value any, into reflect.Value, path string) error {
	switch v := b.coerce(f, value).(type) {
	case string:
		switch f.Kind {
		case String:
			into.SetString(v)
			return checkString(f, v, path)
		case Duration:
			return bindDuration(f, v, into, path)
		case Bytes:
			return bindBytes(f, v, into, path)
		}
	case float64:
		if f.Kind == Number || f.Kind == Integer && v == math.Trunc(v) {
			return bindNumber(f, v, into, path)
		}
	case bool:
		if f.Kind == Boolean {
			into.SetBool(v)
			return nil
		}
	case Values:
		if f.Kind == Object {
			return b.object(v, into, path+".")
		}
	}
	want := map[Kind]string{
		String: "a string", Integer: "a whole number", Number: "a number", Boolean: "true or false",
		Duration: `a duration such as "90s", "4h" or "2d"`, Bytes: "a base64 string", Object: "an object",
	}[f.Kind]
	return invalid(path, "must be %s, not %s", want, show(value)).WithFix("Give %s as %s.", path, want)
}

// coerce converts a value that is in another type than the field's, where the
// mode allows that. What it cannot convert it returns as it is.
func (b binder) coerce(f Field, value any) any {
	if n, ok := value.(float64); ok {
		digits := strconv.FormatFloat(n, 'f', -1, 64)
		switch {
		case f.Type == reflect.TypeFor[api.TaskRef]():
			return "#" + digits
		case f.Type == reflect.TypeFor[api.Cursor](), b.mode == Sloppy && f.Kind == String, n == 0 && f.Kind == Duration:
			return digits
		case b.mode == Sloppy && f.Kind == Duration:
			return digits + "s"
		}
	}
	text, ok := value.(string)
	if !ok || b.mode == Strict {
		return value
	}
	switch f.Kind {
	case Integer:
		if n, err := strconv.ParseInt(bareNumber(f, text), 10, 64); err == nil {
			return float64(n)
		}
	case Number:
		if n, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(n) {
			return n
		}
	case Boolean:
		if yes, err := strconv.ParseBool(text); err == nil {
			return yes
		}
	case Object:
		if values, err := Parse([]byte(text)); err == nil {
			return values
		}
	}
	return value
}

// bareNumber drops what rota itself writes before a number: #12, post:40, p1.
func bareNumber(f Field, text string) string {
	prefix := f.Name + ":"
	switch f.Name {
	case "sources", "reply_to", "thread":
		prefix = "post:"
	case "gates":
		prefix = "gate:"
	case "priority":
		prefix = "p"
	}
	return strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "#"), prefix)
}

func checkString(f Field, s, path string) error {
	switch {
	case strings.ContainsRune(s, 0):
		return invalid(path, "holds a NUL character").WithFix("Remove it, or send the content as an attachment.")
	case !utf8.ValidString(s):
		return invalid(path, "is not valid UTF-8").WithFix("Convert the text to UTF-8, or send it as an attachment.")
	case f.Required && strings.TrimSpace(s) == "":
		return invalid(path, "is blank").WithFix("Give %s: %s.", f.Name, f.Doc)
	case f.Enum != nil && !slices.Contains(f.Enum, s):
		err := invalid(path, "cannot be %s", show(s)).WithFix("Use one of: %s.", strings.Join(f.Enum, ", "))
		if nearest := suggest.Nearest(s, f.Enum); nearest != "" {
			return err.With("nearest", nearest)
		}
		return err
	case f.MaxBytes > 0 && int64(len(s)) > f.MaxBytes:
		return tooLarge(path, len(s), f.MaxBytes, "bytes")
	case f.MaxBytes == 0 && int64(len(s)) > f.Max && int64(utf8.RuneCountInString(s)) > f.Max:
		return tooLarge(path, utf8.RuneCountInString(s), f.Max, "characters")
	}
	return nil
}

func bindNumber(f Field, n float64, into reflect.Value, path string) error {
	switch {
	case n < float64(f.Min):
		return invalid(path, "cannot be %v", n).WithFix("Give %s as %d or more.", f.Name, f.Min)
	case n > float64(f.Max):
		return invalid(path, "cannot be %v", n).WithFix("Give %s from %d to %d.", f.Name, f.Min, f.Max)
	case f.Kind == Number:
		into.SetFloat(n)
	default:
		into.SetInt(int64(n))
	}
	return nil
}

func bindDuration(f Field, s string, into reflect.Value, path string) error {
	d, err := api.ParseDuration(s)
	if err != nil {
		return invalid(path, "cannot be read: %v", err).WithFix("Give a number with a unit: s, m, h or d.")
	}
	if int64(d) < f.Min || int64(d) > f.Max {
		return invalid(path, "cannot be %s", d).WithFix("Give %s from %s to %s.", f.Name, api.Duration(f.Min), api.Duration(f.Max))
	}
	into.SetInt(int64(d))
	return nil
}

func bindBytes(f Field, s string, into reflect.Value, path string) error {
	content, err := base64.StdEncoding.DecodeString(s)
	if err != nil {
		return invalid(path, "is not base64: %v", err).WithFix("Encode the bytes in standard base64.")
	}
	if int64(len(content)) > f.MaxBytes {
		return tooLarge(path, len(content), f.MaxBytes, "bytes")
	}
	into.SetBytes(content)
	return nil
}

func invalid(path, format string, args ...any) *api.Error {
	return api.Errorf(api.Invalid, "%s %s", path, fmt.Sprintf(format, args...)).With("field", path)
}

func tooLarge(path string, size int, limit int64, unit string) error {
	return api.Errorf(api.TooLarge, "%s has %d %s; the limit is %d", path, size, unit, limit).
		WithFix("Shorten or split it. Long text can go in an attachment (`attachment.add`).").
		With("field", path).With("limit", limit)
}

func show(value any) string {
	switch v := value.(type) {
	case nil:
		return "null"
	case string:
		return fmt.Sprintf("%.40q", v)
	case []any, []string:
		return "a list"
	case Values:
		return "an object"
	}
	return fmt.Sprint(value)
}
