package tabular

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// A scalarAppender appends a value that is not null as JSON.
type scalarAppender func(json []byte, v parquet.Value) []byte

// scalarAppenderOf goes by what a leaf's values stand for, or else by how they are stored.
func scalarAppenderOf(t parquet.Type, element format.SchemaElement) scalarAppender {
	logical := element.LogicalType.Value
	if converted := t.LogicalType(); logical == nil && converted != nil {
		logical = converted.Value
	}
	switch logical := logical.(type) {
	case *format.StringType, *format.EnumType:
		return func(json []byte, v parquet.Value) []byte { return appendText(json, v.ByteArray()) }
	case *format.JsonType:
		return func(json []byte, v parquet.Value) []byte { return append(json, v.ByteArray()...) }
	case *format.UUIDType:
		return asText(func(v parquet.Value) string {
			b := v.ByteArray()
			return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
		})
	case *format.DateType:
		return asText(func(v parquet.Value) string { return timeOf(v, 24*time.Hour).Format(time.DateOnly) })
	case *format.TimeType:
		return asText(func(v parquet.Value) string { return timeOf(v, logical.Unit.Value.Duration()).Format(clockLayout) })
	case *format.TimestampType:
		return asText(func(v parquet.Value) string {
			moment := timeOf(v, logical.Unit.Value.Duration())
			if logical.IsAdjustedToUTC {
				return moment.Format(momentLayout + "-07:00")
			}
			return localMoment(moment)
		})
	case *format.DecimalType:
		return func(json []byte, v parquet.Value) []byte { return appendDecimal(json, v, logical.Scale) }
	case *format.Float16Type:
		return func(json []byte, v parquet.Value) []byte {
			return appendFloat(json, halfFloat(binary.LittleEndian.Uint16(v.ByteArray())), 32)
		}
	case *format.IntType:
		if !logical.IsSigned {
			return appendUnsigned
		}
	}
	return appendStored
}

func asText(text func(parquet.Value) string) scalarAppender {
	return func(json []byte, v parquet.Value) []byte { return appendText(json, text(v)) }
}

func appendStored(json []byte, v parquet.Value) []byte {
	switch v.Kind() {
	case parquet.Boolean:
		return strconv.AppendBool(json, v.Boolean())
	case parquet.Int32, parquet.Int64:
		return strconv.AppendInt(json, integerOf(v), 10)
	case parquet.Float:
		return appendFloat(json, float64(v.Float()), 32)
	case parquet.Double:
		return appendFloat(json, v.Double(), 64)
	case parquet.Int96: // Spark's timestamp: the nanoseconds of a Julian day
		const julianDayOf1970 = 2_440_588
		words := v.Int96()
		return appendText(json, localMoment(time.Unix((int64(words[2])-julianDayOf1970)*86_400, int64(words[1])<<32|int64(words[0])).UTC()))
	case parquet.ByteArray, parquet.FixedLenByteArray:
		if utf8.Valid(v.ByteArray()) { // old writers do not mark text
			return appendText(json, v.ByteArray())
		}
		return appendText(json, base64.StdEncoding.EncodeToString(v.ByteArray()))
	}
	return append(json, "null"...)
}

func integerOf(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func appendUnsigned(json []byte, v parquet.Value) []byte {
	if v.Kind() == parquet.Int32 {
		return strconv.AppendUint(json, uint64(v.Uint32()), 10)
	}
	return strconv.AppendUint(json, v.Uint64(), 10)
}

// appendFloat writes NaN and the infinities as null, as they are read in JSON files.
func appendFloat(json []byte, f float64, bits int) []byte {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return append(json, "null"...)
	}
	return strconv.AppendFloat(json, f, 'g', -1, bits)
}

// halfFloat decodes IEEE 754's binary16.
func halfFloat(bits uint16) float64 {
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&0x1f), float64(bits&0x3ff)
	switch exponent {
	case 0:
		return sign * math.Ldexp(fraction, -24)
	case 0x1f:
		return math.NaN()
	}
	return sign * math.Ldexp(1024+fraction, exponent-25)
}

// appendDecimal keeps every digit of a whole number, which may be an ID.
func appendDecimal(json []byte, v parquet.Value, scale int32) []byte {
	digits := new(big.Int)
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		digits.SetInt64(integerOf(v))
	} else if bytes := v.ByteArray(); len(bytes) > 0 {
		digits.SetBytes(bytes)
		if bytes[0] >= 0x80 { // two's complement
			digits.Sub(digits, new(big.Int).Lsh(big.NewInt(1), uint(8*len(bytes))))
		}
	}
	if scale == 0 {
		return digits.Append(json, 10)
	}
	return fmt.Appendf(json, "%de%d", digits, -scale)
}

// timeOf returns the moment that is so many units after 1970 began.
func timeOf(v parquet.Value, unit time.Duration) time.Time {
	n := integerOf(v)
	if unit >= time.Second {
		return time.Unix(n*int64(unit/time.Second), 0).UTC()
	}
	perSecond := int64(time.Second / unit)
	return time.Unix(n/perSecond, n%perSecond*int64(unit)).UTC()
}
