HELPER double normal(double x)
{
    double k = 1 / (1 + 0.2316419 * fabs(x));
    double series = k * (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))));
    double tail = 0.3989422804014327 * exp(-0.5 * x * x) * series;
    return x > 0 ? 1 - tail : tail;
}

KERNEL void options(IN(double) spot, IN(double) strike, IN(double) years, OUT(double) price, GRID)
{
    const double rate = 0.02, volatility = 0.3;
    ITEM(i, x);
    double spread = volatility * sqrt(years[i]);
    double d = (log(spot[i] / strike[i]) + (rate + 0.5 * volatility * volatility) * years[i]) / spread;
    price[i] = spot[i] * normal(d) - strike[i] * exp(-rate * years[i]) * normal(d - spread);
}

#ifdef OPENMP
OPENMP(options, BUFFER(0), BUFFER(1), BUFFER(2), BUFFER(3))
#endif
