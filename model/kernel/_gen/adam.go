package main

func init() {
	define("adam", "weights, mean, square, gradient []float32, rate, beta1, beta2, epsilon float32", "", func(v *vector) {
		v.FlushDenormals()
		weights, mean, square, gradient := v.Pointer("weights"), v.Pointer("mean"), v.Pointer("square"), v.Pointer("gradient")
		rate, beta1, beta2, epsilon := v.Float("rate"), v.Float("beta1"), v.Float("beta2"), v.Float("epsilon")
		rest1, rest2 := v.Sub(v.Copy(v.Const(1)), beta1), v.Sub(v.Copy(v.Const(1)), beta2)
		v.Each(v.Len("weights"), 1, func(at span) {
			g := at.Load(gradient)
			m := v.MulAdd(beta1, at.Load(mean), v.Mul(rest1, g))
			s := v.MulAdd(beta2, at.Load(square), v.Mul(v.Mul(rest2, g), g))
			at.Store(mean, m)
			at.Store(square, s)
			at.Store(weights, v.Sub(at.Load(weights), v.Div(v.Mul(rate, m), v.Add(v.Sqrt(s), epsilon))))
		})
	})
}
