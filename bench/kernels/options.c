// Prices call options by the Black-Scholes formula, in double precision.
#include <math.h>
#include <twill/kernel.h>

// The normal distribution, by formula 26.2.17 of Abramowitz and Stegun.
static double normal(double x)
{
    double k = 1 / (1 + 0.2316419 * fabs(x));
    double series = k * (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))));
    double tail = 0.3989422804014327 * exp(-0.5 * x * x) * series;
    return x > 0 ? 1 - tail : tail;
}

TW_KERNEL void options(const double *spot, const double *strike, const double *years, double *price)
{
    const double rate = 0.02, volatility = 0.3;
    int64_t i = tw_global_id(0);
    double spread = volatility * sqrt(years[i]);
    double d = (log(spot[i] / strike[i]) + (rate + 0.5 * volatility * volatility) * years[i]) / spread;
    price[i] = spot[i] * normal(d) - strike[i] * exp(-rate * years[i]) * normal(d - spread);
}
