package result

import "encoding/json"

// MarshalJSON writes a number without rounding it, and anything else as a string.
func (v Value) MarshalJSON() ([]byte, error) {
	if v.IsNumber && json.Valid([]byte(v.Text)) {
		return []byte(v.Text), nil
	}
	return json.Marshal(v.Text)
}

// UnmarshalJSON reads what MarshalJSON writes.
func (v *Value) UnmarshalJSON(data []byte) error {
	v.IsNumber = data[0] != '"'
	if !v.IsNumber {
		return json.Unmarshal(data, &v.Text)
	}
	return json.Unmarshal(data, (*json.Number)(&v.Text))
}
